// The real relay in a real folder, with a stand-in for Slurm whose queue and records are files that the test writes.
import { execFile } from 'node:child_process';
import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { handoverOf } from '../../server/engine/relay/handover';
import { planOf } from '../../server/engine/relay/plan';
import { Host } from '../../server/hosts/host';
import { linkToThisMachine } from '../../server/hosts/this-machine';
import { slurm } from '../../server/schedulers/slurm';
import { attemptName } from '../../server/sources/native/layout';
import { readArrays } from '../../server/sources/native/read';
import { remoteRelay } from '../../server/relay';
import { publish } from '../../server/sources/native/stage';
import { relayEvery, World } from '../simulation/world';
import { answering } from '../support/captures';
import { linesOf } from '../support/lab';

function commandsIn(folder, notices) {
  const log = (words) => `echo "${words}" >>${folder}/calls`;
  const submit = (how) => () =>
    `[ ! -e ${folder}/refusal ] || { cat ${folder}/refusal >&2; exit 1; }
    name=$(sed -n 's/^#SBATCH --job-name=//p' job.sh) tasks=$(sed -n 's/^#SBATCH --array=\\([^%]*\\).*/\\1/p' job.sh)
    ${log(`${how} $name $*`)}; echo "$(($(wc -l <${folder}/calls))) $name \${tasks:-1} waiting" >>${folder}/queue`;
  return {
    ...{ notices, submit: submit('submit'), submitLater: submit('later'), submitAfter: submit('after') },
    list: `cat ${folder}/queue`,
    endings: `cat ${folder}/endings`,
    mail: () => log('mail $1 $2'),
    cancel: `sed -i "/^$1 /d" ${folder}/queue`,
    setThrottle: log('throttle $1 $2'),
  };
}

export class RelayOnPaper {
  top = mkdtempSync(join(tmpdir(), 'chunkwatch-relay-'));
  host = new Host(async () => linkToThisMachine(), '');

  /** Hands a new run to the relay, none of whose chunks has been submitted. `awk` is the program of that name. */
  async start(runFile, { awk = 'awk', notify = {}, room = Infinity, ...config } = {}) {
    const world = new World({ fileLatencyMs: 0, ...config });
    world.workFolder = this.top;
    this.whole = world.engine.runs.select(await world.submit(runFile)).whole;
    this.config = world.config;
    this.scheduler = await answering(slurm);
    const setting = {
      ...{ config: world.config, relay: relayEvery(1_800_000), scheduler: this.scheduler, endings: 0 },
      ...{ commands: commandsIn(this.top, this.scheduler.relay.notices), room: { share: room, inAll: room } },
      notify: { webhook: null, mail: null, ...notify },
    };
    const [plan, handover] = [planOf(this.whole, setting), handoverOf(this.whole, setting)];
    world.crash(Infinity);
    this.runs = this.whole.members.map(({ run }) => run);
    this.relay = remoteRelay(this.host, this.whole.folder);
    this.folder = `${this.whole.folder}/_chunkwatch/relay`;
    await publish(this.host, this.whole.folder, this.runs, []);
    await this.relay.writePlan(plan);
    await this.relay.takeTurn(this.runs[0], 1, handover);
    for (const name of ['queue', 'endings']) this.write(name, '');
    mkdirSync(`${this.top}/bin`);
    symlinkSync(`/usr/bin/${awk}`, `${this.top}/bin/awk`);
    return this;
  }

  write(path, text, flag = 'w') {
    const file = path.startsWith('/') ? path : join(this.top, path);
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, text, { flag });
  }

  lines(name) {
    return linesOf(join(this.top, name));
  }

  /** Runs one relay job. Gives what it wrote, which should be nothing. */
  async wake() {
    const env = { ...process.env, PATH: `${this.top}/bin:${process.env.PATH}`, CHUNKWATCH_RELAY: 'ready' };
    const { stdout, stderr } = await promisify(execFile)('bash', [`${this.folder}/relay.sh`, 'job'], { env }).catch(
      (failure) => failure,
    );
    return stdout + stderr;
  }

  get turn() {
    return `${this.folder}/turns/${Math.max(...readdirSync(`${this.folder}/turns`).map(Number))}`;
  }

  get isGoing() {
    return readFileSync(this.turn, 'utf8').startsWith('going');
  }

  /** Each chunk of the first step, as the last turn that lists them has it. */
  get rows() {
    const turns = readdirSync(`${this.folder}/turns`).sort((a, b) => b - a);
    const lines = turns
      .map((turn) => linesOf(`${this.folder}/turns/${turn}`))
      .find(([first]) => first?.startsWith('going'));
    return lines.flatMap((line) => {
      const [word, step, from, to, state, array, , , , , cause] = line.split('\t');
      return word === 'chunks' && step === '1' ? Array(to - from + 1).fill({ state, array: Number(array), cause }) : [];
    });
  }

  /** As chunkwatch reads them. */
  async arrays(step = 0) {
    return (await readArrays(this.host, this.runs[step].folder, 0)).arrays;
  }

  /** Writes what an attempt and its job leave behind. */
  leave({ output, name, number }, { chunk, task }, { status, log, notice, ending }, step = 0) {
    const own = `${this.runs[step].folder}/_chunkwatch`;
    const attempt = attemptName({ chunk, array: number });
    if (status) this.write(`${own}/status/${attempt}`, `${status.join('\n')}\n`);
    if (log) this.write(`${own}/logs/${attempt}.log`, log);
    if (notice) this.write(`${own}/arrays/${number}/${output.replace('%', task)}`, notice);
    if (ending) this.write('endings', `${name} ${task} ${ending}\n`, 'a');
  }

  /** Takes the jobs whose names match out of the queue. */
  endJobs(pattern = /-(?:\d+|relay) /) {
    this.write(
      'queue',
      this.lines('queue')
        .flatMap((line) => (pattern.test(line) ? [] : `${line}\n`))
        .join(''),
    );
  }

  has(name) {
    return existsSync(`${this.folder}/${name}`);
  }

  close() {
    this.host.close();
    rmSync(this.top, { recursive: true, force: true });
  }
}

export const began = ['claim 7', 'start 1700000000.5 node1', 'loaded', 'phase 1700000001 run'];
export const success = (...lines) => ({
  status: [...began, ...lines, 'end 1700000009 0', 'succeeded'],
  ending: 'exited',
});
export const failure = (log) => ({ status: [...began, 'end 1700000009 1'], ending: 'exited', log });
