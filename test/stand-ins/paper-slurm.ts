// A stand-in for Slurm and its nodes, for runs far larger than the lab could execute. No job runs: when told to, it writes
// the files that the job would have. chunkwatch reaches its commands and those files through the lab's real sshd.
import { once } from 'node:events';
import { appendFileSync, existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { Cksum } from '../../server/formats/cksum';
import { toRanges } from '../../server/model/ranges';
import { expandTasks } from '../../server/schedulers/commands';
import { accountingFormat } from '../../server/schedulers/slurm/answers';
import { attemptName } from '../../server/sources/native/layout';
import { Site } from '../support/lab';

// Slurm's MinJobAge, as low as on a site that runs hundreds of jobs a second.
const listedAfterEndMs = 15_000;
const second = (ms) => Math.floor(ms / 1000);

function recordOf(job) {
  const times = [job.array.submittedAt, job.startedAt, job.endedAt].map(second).join('|');
  const row = (step, peak, name) =>
    `${job.array.id}_${job.task}${step}|1${step}|${job.state}|${job.code}:0|${times}|1|1|1|1G|${peak}|00:01|${job.node}|${name}\n`;
  return row('', '', job.array.name) + row('.batch', 50_000_000 + job.chunk, 'batch');
}

const fileOf = ({ array, chunk }, kind) => `${array.ownFolder}/${kind}/${attemptName({ chunk, array: array.number })}`;

export class PaperSlurm {
  site = new Site('slurm');
  arrays = new Map();
  /** Oldest first. */
  running = new Set();
  ended = [];
  endedBySecond = new Map();
  /** Each call, as its words. */
  calls = [];

  server = createServer((socket) => {
    // A command is cut off when the server stops. The lines pass on the socket's errors.
    const lines = createInterface(socket).on('error', () => {});
    lines.once('line', (line) => {
      const [folder, command, ...args] = line.split(' ');
      this.calls.push([command, ...args]);
      socket.end(this[command](args, folder));
    });
  });

  static async open() {
    const slurm = new PaperSlurm();
    await once(slurm.server.listen(0, '127.0.0.1'), 'listening');
    const ask = `exec 3<>/dev/tcp/127.0.0.1/${slurm.server.address().port}; echo "$PWD $name $*" >&3; cat <&3`;
    for (const command of ['squeue', 'sacct', 'sbatch', 'scancel', 'scontrol']) slurm.site.fault(command, ask);
    // The lab's user adds to the files that are written here.
    process.umask(0);
    return slurm;
  }

  scontrol() {
    return 'SLURM_VERSION = paper\nJobAcctGatherType = jobacct_gather/linux\n';
  }

  sbatch(_, folder) {
    const { name, number } = JSON.parse(readFileSync(join(folder, 'array.json'), 'utf8'));
    const array = {
      id: this.arrays.size + 1,
      name,
      number,
      ownFolder: join(folder, '../..'),
      submittedAt: Date.now(),
      waiting: new Map(),
    };
    for (const [, task, chunk] of readFileSync(join(folder, 'tasks'), 'utf8').matchAll(/^(\d+) \S+='?(\d+)/gm)) {
      array.waiting.set(Number(task), { array, task: Number(task), chunk: Number(chunk) });
    }
    this.arrays.set(array.id, array);
    return `${array.id}\n`;
  }

  squeue() {
    const row = ({ id, name, submittedAt }, tasks, state, startedAt, node, reason) =>
      `${id}_${tasks}|${id}|${id}|${tasks}|${state}|${second(submittedAt)}|${second(startedAt)}|0:01|1:00|1|1G|main|${node}|${reason}|${name}\n`;
    const waiting = [...this.arrays.values()].filter((array) => array.waiting.size > 0);
    const ranges = (array) => toRanges([...array.waiting.keys()]).map((range) => range.join('-'));
    const begun = [...this.running, ...this.endedSince(Date.now() - listedAfterEndMs)];
    return [
      ...waiting.map((array) => row(array, ranges(array).join(), 'PENDING', 0, '', 'Priority')),
      ...begun.map((job) => row(job.array, job.task, job.state, job.startedAt, job.node, 'None')),
    ].join('');
  }

  /** Each poll asks about the last minutes again, so a second's records are written out only once it is over. */
  sacct(args) {
    const from = second(Date.parse(`${args[args.indexOf('-S') + 1]}Z`));
    const seconds = [...this.endedBySecond].filter(([at]) => at >= from);
    const texts = seconds.map(([at, own]) => {
      const text = own.text ?? Buffer.from(own.jobs.map(recordOf).join(''));
      if (at < second(Date.now())) own.text = text;
      return text;
    });
    return Buffer.concat([Buffer.from(`${accountingFormat.replaceAll(',', '|')}\n`), ...texts]);
  }

  scancel(args) {
    const named = new Set();
    for (const [, id, tasks] of args.join(' ').matchAll(/(\d+)_\[(.*?)\]/g)) {
      for (const task of expandTasks(tasks)) {
        this.arrays.get(Number(id)).waiting.delete(task);
        named.add(`${id} ${task}`);
      }
    }
    for (const job of this.running) if (named.has(`${job.array.id} ${job.task}`)) this.end(job, 'CANCELLED', 143);
    return '';
  }

  endedSince(time) {
    return this.ended.slice(this.ended.findLastIndex(({ endedAt }) => endedAt < time) + 1);
  }

  /** Starts up to this many of the jobs that wait. */
  start(count) {
    for (const { waiting } of this.arrays.values()) {
      for (const job of waiting.values()) {
        if (count-- <= 0) return;
        waiting.delete(job.task);
        if (existsSync(fileOf(job, 'status'))) continue;
        Object.assign(job, { state: 'RUNNING', startedAt: Date.now(), node: `node${job.chunk % 97}` });
        const at = job.startedAt / 1000;
        writeFileSync(fileOf(job, 'status'), `claim ${job.array.id}\nstart ${at} ${job.node}\nphase ${at + 0.1} run\n`);
        this.running.add(job);
      }
    }
  }

  /** Ends up to this many running jobs. `output` gives the text of a chunk's x.csv. */
  finish(count, { fails = () => false, output = null } = {}) {
    for (const job of this.running) {
      if (count-- <= 0) return;
      if (fails(job.chunk)) {
        writeFileSync(`${fileOf(job, 'logs')}.log`, 'Error: the matrix is singular\n');
        this.end(job, 'FAILED', 1);
      } else this.end(job, 'COMPLETED', 0, output && Buffer.from(output(job.chunk)));
    }
  }

  end(job, state, code, output = null) {
    Object.assign(job, { state, code, endedAt: Date.now() });
    if (output) {
      mkdirSync(fileOf(job, 'out'));
      writeFileSync(join(fileOf(job, 'out'), 'x.csv'), output);
    }
    const told = output ? `output ${output.length} ${new Cksum().update(output).digest()} x\n` : '';
    const ending = `end ${job.endedAt / 1000} ${code}\n${code === 0 ? 'succeeded\n' : ''}`;
    appendFileSync(fileOf(job, 'status'), `peak ${40_000 + (job.chunk % 9000)}\n${told}${ending}`);
    this.running.delete(job);
    this.ended.push(job);
    const at = second(job.endedAt);
    if (!this.endedBySecond.has(at)) this.endedBySecond.set(at, { jobs: [], text: null });
    this.endedBySecond.get(at).jobs.push(job);
  }

  close() {
    this.server.close();
    this.site.close();
  }
}
