import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdirSync, mkdtempSync, readFileSync, writeFileSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { text } from 'node:stream/consumers';
import { stringify } from 'yaml';
import { Database } from '../../server/system/sqlite';
import { until } from './until';

const builtCli = join(import.meta.dirname, '../../dist/cli.js');

const isAlive = (pid) => {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
};

/** The built chunkwatch in a home of its own, used as a user would: through its commands and its API. */
export class Dashboard {
  /** For the test's own files. */
  folder = mkdtempSync(join(tmpdir(), 'chunkwatch-test-'));
  home = join(this.folder, 'home');
  // Jobs must not load the tester's own profile, as own-home.ts explains.
  // Node reads extra certificates at every start, which triples its time, and no test uses TLS.
  env = { ...process.env, HOME: this.folder, CHUNKWATCH_HOME: this.home, NODE_EXTRA_CA_CERTS: undefined };
  command = [process.execPath, builtCli];

  /** `clusters` is that part of config.yaml. */
  constructor(clusters: object = { local: { slots: 8, poll: '300ms', filePoll: '200ms' } }) {
    this.configure(clusters);
  }

  configure(clusters) {
    this.write('home/config.yaml', stringify({ clusters }));
  }

  write(name, content, mode = 0o644) {
    const path = join(this.folder, name);
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, content, { mode });
    return path;
  }

  spawn(...args) {
    const [program, ...before] = this.command;
    return spawn(program, [...before, ...args.map(String)], {
      env: this.env,
      cwd: this.folder,
      stdio: ['ignore', 'pipe', 'pipe'],
    });
  }

  async cli(...args) {
    const child = this.spawn(...args);
    const [stdout, stderr, [code]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, 'exit')]);
    return { stdout, stderr, code };
  }

  /** The JSON of a command that must succeed. */
  async json(...args) {
    const { stdout, stderr, code } = await this.cli(...args, '--json');
    if (code !== 0) throw new Error(`chunkwatch ${args.join(' ')} exited with ${code}: ${stderr}${stdout}`);
    return JSON.parse(stdout);
  }

  /** Starts a run from a run file, given as text or as an object, and gives its id. */
  async submit(runFile, ...flags) {
    const file = this.write('run.yaml', typeof runFile === 'string' ? runFile : stringify(runFile));
    return (await this.json('submit', file, ...flags)).id;
  }

  get server() {
    return JSON.parse(readFileSync(join(this.home, 'server.json'), 'utf8'));
  }

  /** An address that logs a browser in. Starts the server if need be. */
  async address(page = '/') {
    return (await this.json('url')).url.replace('/#', `${page}#`);
  }

  /** GET, or POST when there is a body. */
  async api(path, body?) {
    const { url, token } = this.server;
    const headers = { authorization: `Bearer ${token}`, 'content-type': 'application/json', connection: 'close' };
    const response = await fetch(`${url}/api${path}`, {
      headers,
      ...(body && { method: 'POST', body: JSON.stringify(body) }),
    });
    const value = await response.json();
    if (!response.ok) throw new Error(`${path}: ${value.error.message}`);
    return value;
  }

  /** The run, with its chunks. */
  run(id) {
    return this.api(`/runs/${id}?chunks=true`);
  }

  until(id, holds, timeoutMs?) {
    return until(() => this.run(id), holds, timeoutMs);
  }

  /** The run, once it is no longer running. */
  rested(id, timeoutMs?) {
    return this.until(id, (run) => run.state !== 'running', timeoutMs);
  }

  /** Waits until a cluster has been polled this many more times. */
  async polls(count, name = 'local') {
    const polledAt = async () => (await this.api('/clusters')).find((cluster) => cluster.name === name).polledAt;
    for (let i = 0; i < count; i++) {
      const before = await polledAt();
      await until(polledAt, (now) => now !== before);
    }
  }

  /**
   * Waits until the polls have found where these jobs write, which Grid Engine tells only while it lists a job.
   * It reads the database, since a request for a log would make the server ask at once.
   */
  async knowsLogsOf(...ids) {
    const database = new Database(join(this.home, 'chunkwatch.db'));
    const isUnknown = (id) => database.all('select 1 from job_logs where id = ?', id).length === 0;
    await until(
      () => ids.filter(isUnknown),
      (unknown) => unknown.length === 0,
    ).finally(() => database.close());
  }

  /** For a test that restarts it on the same port: a usual one would meanwhile be taken by another test's server. */
  async serveApart() {
    await once(this.spawn('serve', '--port', 0, '--no-open').stdout, 'data');
  }

  async killServer() {
    const { pid } = this.server;
    process.kill(pid, 'SIGKILL');
    await until(() =>
      fetch(this.server.url).then(
        () => false,
        () => true,
      ),
    );
  }

  /** Kills what still runs, stops the server and deletes the home. */
  async close() {
    if (existsSync(join(this.home, 'server.json')) && isAlive(this.server.pid)) {
      for (const { id } of await this.api('/runs')) await this.api(`/runs/${id}/kill`, {}).catch(() => {});
      await until(
        () => this.api('/runs'),
        (runs) => runs.every((run) => run.state !== 'running' || run.stale || run.source !== 'native'),
        30_000,
      ).catch(() => {});
      await this.cli('stop');
    }
    // The local runner outlives the server for a moment, and may still be writing.
    await until(() =>
      rm(this.folder, { recursive: true, force: true }).then(
        () => true,
        () => false,
      ),
    );
  }
}

/** Bash for a run file: waits until the test creates this file in the run's folder. */
export const waitFor = (name) => `until [ -e "$CHUNK_RUN_DIR/${name}" ]; do sleep 0.25; done`;

/** Lets chunks pass `waitFor(name)`. */
export const open = (run, name) => writeFileSync(join(run.folder, name), '');
