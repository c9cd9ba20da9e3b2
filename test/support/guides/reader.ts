import { spawn } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { text as textOf } from 'node:stream/consumers';
import { vi } from 'vitest';
import { parse, stringify } from 'yaml';
import { quote } from '../../../server/model/text';
import { closing, dashboard } from '../fixtures';
import { onLab, Site } from '../lab';
import { webhookReceiver } from '../receiver';
import { until } from '../until';
import { comparable, newIds } from './output';

/** They only look, so a reader who is quicker than the jobs types them again. */
const looks = /^chunkwatch (?:jobs|status)\b/;

/** Follows a guide, with the lab's Slurm as the cluster `north`. */
export class Reader {
  /** The guide's words for paths, addresses and ids, each with the real one. */
  words = new Map();

  constructor(guide, expect, whenOver) {
    Object.assign(this, { guide, expect, whenOver });
    this.site = guide.needsCluster ? closing(new Site('slurm'), whenOver) : null;
    this.app = dashboard(this.site ? { north: this.site.cluster() } : undefined, whenOver);
    this.app.write('bin/chunkwatch', `#!/bin/sh\nexec ${this.app.command.map(quote).join(' ')} "$@"\n`, 0o755);
    this.words.set('/home/me/.chunkwatch', this.app.home).set('/home/me', this.app.folder);
    if (!this.site) return;
    const { ssh, workdir } = this.site.cluster();
    this.words.set('me@login.example.org', ssh).set('/users/me/chunkwatch', workdir);
    this.words.set('/users/me', this.site.folder).set('north:', `north:${this.site.folder}/`);
  }

  async follow() {
    this.hook = closing(await webhookReceiver(), this.whenOver);
    this.words.set('https://ntfy.sh/your-topic', this.hook.url);
    for (const act of this.guide.acts) await this[act.kind](act);
  }

  real(text) {
    // `north:` begins a path only where a word follows it at once.
    const pattern = new RegExp([...this.words.keys()].join('|').replace('north:', 'north:(?=\\w)'), 'g');
    return text.replace(pattern, (word) => this.words.get(word));
  }

  save({ file, onCluster, text }) {
    if (onCluster) onLab(`cd ${this.site.folder} && printf %s ${quote(text)} | install -D -m 644 /dev/stdin ${file}`);
    else if (file === '~/.chunkwatch/config.yaml') this.configure(parse(this.real(text)));
    else this.app.write(file, text);
  }

  /** The lab's port and key, and its quick polls, stay beside what the guide sets. */
  configure(config) {
    config.clusters.north = { ...this.site.cluster(), ...config.clusters.north };
    this.app.write('home/config.yaml', stringify(config));
  }

  edit({ file, before, after }) {
    const parts = readFileSync(join(this.app.folder, file), 'utf8').split(before);
    this.expect(parts, `${file} must have, once:\n${before}`).toHaveLength(2);
    this.app.write(file, parts.join(after));
  }

  async type({ typed, onCluster, shown }) {
    const command = this.real(typed);
    if (/^chunkwatch submit/.test(typed) && this.guide.acts.some(isStop)) this.closeQueue();
    if (isStop({ typed })) await until(() => this.pendingJobs().some(({ name }) => name.endsWith('-relay')));
    const typeAndCheck = async () => {
      const printed = onCluster ? onLab(`cd ${this.site.folder}; ${command}`) : await this.inTerminal(command);
      this.check(`$ ${typed}`, shown, this.ownJobsIn(printed));
    };
    await (looks.test(typed) ? vi.waitFor(typeAndCheck, { timeout: 120_000, interval: 1000 }) : typeAndCheck());
    if (isStop({ typed })) this.openQueue();
    if (typed.startsWith('sbatch ')) await this.accounted(this.real(shown).split(' ').at(-1));
  }

  /** The next message that the webhook gets. */
  async receive({ shown }) {
    const { body } = await until(() => this.hook.got.shift(), Boolean, 180_000);
    this.check('The message', shown, `${body.text}\n`);
  }

  check(what, shown, printed) {
    for (const pattern of newIds) {
      const [ours, theirs] = [pattern.exec(shown)?.[1], pattern.exec(printed)?.[1]];
      if (ours && theirs && !this.words.has(ours)) this.words.set(ours, theirs);
    }
    const { expected, actual } = comparable(this.real(shown), printed);
    this.expect(actual, `${this.guide.name}: ${what}`).toBe(expected);
  }

  /** What stays on the screen: a line of progress is wiped when the next comes. */
  async inTerminal(command) {
    const { folder, env } = this.app;
    const terminal = spawn('script', ['--quiet', '--command', command, '/dev/null'], {
      cwd: folder,
      env: { ...env, SHELL: '/bin/bash', PATH: `${folder}/bin:/usr/bin:/bin`, DISPLAY: '', WAYLAND_DISPLAY: '' },
    });
    const lines = (await textOf(terminal.stdout)).split('\r\n');
    return lines.map((line) => line.split('\r\x1b[K').at(-1)).join('\n');
  }

  /** The lab has one user, so `chunkwatch jobs` lists the jobs of other tests too. */
  ownJobsIn(printed) {
    const ids = [...this.words.values()];
    return printed.replace(/^north {2,}(\d+).*\n/gm, (row, id) => (ids.includes(id) ? row : ''));
  }

  /** Accounting is some seconds behind the queue, and only it tells how a job was submitted. No reader is as quick. */
  accounted(job) {
    return until(
      () => onLab(`sacct -X -n -P -o State,SubmitLine -j ${job}`),
      (rows) => /^(?:(?:COMPLETED|FAILED)\|sbatch .*\n)+$/.test(rows),
    );
  }

  /** As on a busy cluster, no job starts before the reader has left. All that follows is then surely the relay's work. */
  closeQueue() {
    this.site.fault('sbatch', 'real --begin=now+1hour "$@"');
  }

  openQueue() {
    this.site.fault('sbatch', null);
    for (const { id, name } of this.pendingJobs())
      if (!name.endsWith('-timer')) onLab(`scontrol update JobId=${id} StartTime=now`);
  }

  pendingJobs() {
    const rows = onLab(`squeue --me -h -t PENDING -o '%F %j %Z'`).split('\n');
    const own = rows.filter((row) => row.includes(` ${this.site.folder}/`));
    return own.map((row) => row.split(' ')).map(([id, name]) => ({ id, name }));
  }
}

const isStop = ({ typed }) => typed === 'chunkwatch stop';
