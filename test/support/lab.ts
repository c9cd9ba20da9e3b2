import { spawnSync } from 'node:child_process';
import { existsSync, readFileSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { quote } from '../../server/model/text';
import { lab } from './machine.js';

const settings = () => /^SetEnv (.*)/m.exec(readFileSync(join(lab.folder, 'ssh/sshd_config'), 'utf8'))[1].split(' ');

/** The variables by which the schedulers' commands find the lab. */
export const labEnvironment = () => Object.fromEntries(settings().map((setting) => setting.split('=')));

/** Runs bash as the lab's user, with what its sshd would set. A login for each call would take most of the tests' time. */
export function onLab(script) {
  const home = `/home/${lab.user}`;
  const { uid, gid } = statSync(home);
  const env = { HOME: home, USER: lab.user, LOGNAME: lab.user, SHELL: '/bin/bash', PATH: '/usr/bin:/bin' };
  const { status, stdout, stderr } = spawnSync('env', [...settings(), 'bash', '-s'], {
    ...{ uid, gid, env, cwd: home },
    ...{ input: script, encoding: 'utf8', timeout: 120_000, maxBuffer: 2 ** 26 },
  });
  if (status !== 0) throw new Error(`On the lab, exit ${status}: ${script}\n${stderr}${stdout}`);
  return stdout;
}

export const linesOf = (path) => (existsSync(path) ? readFileSync(path, 'utf8').split('\n').filter(Boolean) : []);

const interposer = readFileSync(join(import.meta.dirname, '../lab/stand-ins/interpose.sh'), 'utf8');
const commands = 'squeue sacct sbatch scancel scontrol qstat qacct qsub qdel qalter qconf';

const liveJobs = {
  slurm: `squeue --me -h -r -o '%F[%K] %j'`,
  sge: `qstat -g d -r | awk '$1 ~ /^[0-9]+$/ { id = $1 "[" $NF "]" } /Full jobname/ { print id, $3 }'`,
};

/** One test's corner of the lab: a work folder, and scheduler commands that it can count and make misbehave. */
export class Site {
  folder = onLab('mktemp -d "$HOME/test-XXXXXX"').trim();
  scheduler;

  constructor(scheduler) {
    this.scheduler = scheduler;
    onLab(`cd ${this.folder} && mkdir bin && cd bin && printf %s ${quote(interposer)} >interpose && chmod +x interpose
           touch calls; for name in ${commands}; do ln -s interpose $name; done`);
  }

  /** For config.yaml. */
  cluster(settings = {}) {
    return {
      ssh: `${lab.user}@127.0.0.1`,
      port: lab.port,
      identityFile: lab.key,
      knownHosts: lab.knownHosts,
      scheduler: this.scheduler,
      setup: `PATH=${this.folder}/bin:$PATH`,
      workdir: `${this.folder}/runs`,
      poll: '1s',
      filePoll: '500ms',
      fileLatency: '20s',
      ...settings,
    };
  }

  /** Bash that runs in place of the command; `real` calls the real one, and `$0.fault` is this fault. */
  fault(command, script) {
    const path = `${this.folder}/bin/${command}.fault`;
    onLab(script === null ? `rm -f ${path}` : `printf '%s\n' ${quote(script)} >${path}.new && mv ${path}.new ${path}`);
  }

  calls(command) {
    return linesOf(`${this.folder}/bin/calls`).filter((line) => line.startsWith(`${command} `));
  }

  /** What the real scheduler still lists of a run, as `id[task]`. */
  liveJobs(runId) {
    const rows = onLab(liveJobs[this.scheduler]).split('\n');
    return rows.filter((row) => row.includes(`-${runId}-`)).map((row) => row.split(' ')[0]);
  }

  /** What either scheduler has had mailed, for any test: a job's name, once it has ended. */
  mails() {
    const mails = linesOf(join(lab.folder, 'log/mail')).map((line) => /(?:Name=|\()([\w.-]+).* (\S+)$/.exec(line));
    return mails.flatMap((mail) => (mail ? { to: mail[2], name: mail[1] } : []));
  }

  /** Lets chunks pass `waitFor(name)`. */
  open(run, name) {
    onLab(`touch ${quote(`${run.folder}/${name}`)}`);
  }

  /** The lines that chunks have appended to a file in the run's folder. */
  lines(run, name) {
    return linesOf(`${run.folder}/${name}`);
  }

  close() {
    // A job that has just been killed may still be writing.
    rmSync(this.folder, { recursive: true, force: true, maxRetries: 10 });
  }
}

/** Bash for a run file: really takes this many megabytes, and keeps them long enough for any site to notice. */
export const allocate = (megabytes) =>
  `/usr/bin/python3 -c 'import time; kept = b"x" * (${megabytes} << 20); time.sleep(3)'`;

/** Bash for a run file: the chunk's own count of its starts. */
export const countStart = 'echo "$CHUNK_INDEX.$CHUNK_ATTEMPT" >>"$CHUNK_RUN_DIR/starts"';
