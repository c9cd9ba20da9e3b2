import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdirSync, mkdtempSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { buildSync } from 'esbuild';
import { jobLabel } from '../../server/model/cluster/job';
import { allTasks, heartbeatFile, openQueue } from '../../server/schedulers/local/queue';
import { askLister } from '../stand-ins/lister';
import { linesOf } from './lab';
import { runProgram } from './programs';
import { until } from './until';

// Inside the package, where the stand-ins find its runner and its SQLite.
const program = join(import.meta.dirname, '../../node_modules/.cache/scheduler-stand-ins.mjs');
let isBuilt = false;

const lsf = ['lsid', 'bparams', 'bhosts', 'lshosts', 'bjobs', 'bhist', 'bsub', 'bkill', 'bstop', 'bresume', 'bmod'];
const pbs = ['qstat', 'qselect', 'qsub', 'qdel', 'qhold', 'qrls', 'qalter', 'pbsnodes'];

const listings = ['bjobs', 'bhist', 'qstat', 'qselect'];

/** As the lab's `Site`, for a scheduler of test/stand-ins on this machine: lsf-10, lsf-9, volclava, pbs or torque. */
export class StandInSite {
  folder = mkdtempSync(join(tmpdir(), 'chunkwatch-stand-in-'));
  scheduler;
  lister;

  constructor(flavour) {
    if (!isBuilt) {
      const outfile = `${program}.${process.pid}`;
      buildSync({
        entryPoints: [join(import.meta.dirname, '../stand-ins/main.ts')],
        outfile,
        bundle: true,
        platform: 'node',
        format: 'esm',
        packages: 'external',
      });
      renameSync(outfile, program);
      isBuilt = true;
    }
    this.scheduler = ['pbs', 'torque'].includes(flavour) ? flavour : 'lsf';
    mkdirSync(join(this.folder, 'bin'));
    writeFileSync(join(this.folder, 'lsf.conf'), 'LSF_UNIT_FOR_LIMITS=MB\n');
    for (const name of this.scheduler === 'lsf' ? lsf : pbs) {
      const asking = listings.includes(name) ? askLister(this.folder, name) : '';
      // Reading extra certificates would triple the time of each call.
      const script = `#!/bin/bash\necho "${name} $*" >>'${this.folder}/calls'\n${asking}\nunset NODE_EXTRA_CA_CERTS\nexec '${process.execPath}' '${program}' '${this.folder}' ${flavour} ${name} "$@"\n`;
      writeFileSync(join(this.folder, 'bin', name), script, { mode: 0o755 });
    }
    this.lister = spawn(process.execPath, [program, this.folder, flavour, 'lister'], {
      stdio: ['pipe', 'ignore', 'inherit'],
    });
  }

  get setup() {
    return `export PATH=${this.folder}/bin:$PATH LSF_ENVDIR=${this.folder}`;
  }

  cluster(settings = {}) {
    const { scheduler, setup } = this;
    return {
      scheduler,
      setup,
      workdir: `${this.folder}/runs`,
      poll: '1s',
      filePoll: '500ms',
      fileLatency: '20s',
      ...settings,
    };
  }

  shell(script) {
    return runProgram('bash', ['-c', `${this.setup}; ${script}`], { cwd: this.folder, encoding: 'utf8' });
  }

  calls(command) {
    return this.lines(this, 'calls').filter((line) => line.startsWith(`${command} `));
  }

  /** The tasks in the queue, each with what its submission noted. */
  tasks(condition) {
    const queue = openQueue(join(this.folder, 'queue'));
    const rows = queue.all(`${allTasks} where ${condition}`);
    queue.close();
    return rows.map((row) => ({ ...row, ...JSON.parse(readFileSync(join(row.folder, 'job.json'), 'utf8')) }));
  }

  /** What the scheduler would have mailed: a job's name, once it has ended. */
  mails() {
    return this.tasks(`state = 'ended'`).flatMap(({ mailTo, jobName }) =>
      mailTo ? { to: mailTo, name: jobName } : [],
    );
  }

  /** A site serves one test, so these are all of its live jobs. */
  liveJobs() {
    const suffix = this.scheduler === 'lsf' ? '' : '[].pbs01.a-long-name.cluster.example.org';
    return this.tasks(`state != 'ended'`).map(({ id, task, indexes }) =>
      jobLabel({ id: `${id}${suffix}`, task: indexes?.[task - 1] ?? task }),
    );
  }

  open(run, name) {
    writeFileSync(join(run.folder, name), '');
  }

  lines(run, name) {
    return linesOf(join(run.folder, name));
  }

  async close() {
    if (this.lister.kill()) await once(this.lister, 'exit');
    await until(() => !existsSync(heartbeatFile(join(this.folder, 'queue'))), undefined, 20_000).catch(() => {});
    // A command that the stopped server began may still be writing.
    await until(() =>
      rm(this.folder, { recursive: true, force: true }).then(
        () => true,
        () => false,
      ),
    );
  }
}
