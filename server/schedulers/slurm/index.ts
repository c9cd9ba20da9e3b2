import { HostError } from '../../hosts/link';
import { jobLabel } from '../../model/job';
import { quote } from '../../model/text';
import { mebibyte } from '../../model/units';
import { complaint, jobArguments, outputOf } from '../commands';
import type { ArrayRequest, Exec, Order, Scheduler, SchedulerKind } from '../scheduler';
import {
  accountingFormat,
  mixesHeldTasks,
  parseAccounting,
  parseQueue,
  parseSubmit,
  queueFormat,
  readNotice,
} from './answers';

// The user's own defaults would filter or reshape the answers.
const plainly = `unset \${!SQUEUE_@} \${!SACCT_@} \${!SCANCEL_@}; export TZ=UTC SLURM_TIME_FORMAT=%s SLURM_BITSTR_LEN=0;`;

const orders: Record<Order, string> = {
  cancel: 'scancel',
  hold: 'scontrol hold',
  release: 'scontrol release',
  // `scontrol suspend` is for administrators.
  suspend: 'scancel -f -s STOP',
  continue: 'scancel -f -s CONT',
};

const alreadySo = /Invalid job id|already (?:completing|completed|finished)|has already finished|no longer pending/i;

/** Each directive, with the variable that would override it if the user's profile set it. */
function directives({ name, size, throttle, resources }: ArrayRequest): [option: string, variable: string][] {
  const { cores, memoryBytes, timeSeconds, queue } = resources;
  const options: [string | 0 | null, string][] = [
    [`job-name=${name}`, 'JOB_NAME'],
    [`array=1-${size}${throttle ? `%${throttle}` : ''}`, 'ARRAY_INX'],
    ['output=%a.out', 'OUTPUT'],
    [cores && `cpus-per-task=${cores}`, 'CPUS_PER_TASK'],
    [memoryBytes && `mem=${Math.ceil(memoryBytes / mebibyte)}M`, 'MEM_PER_NODE'],
    [timeSeconds && `time=${Math.ceil(timeSeconds / 60)}`, 'TIMELIMIT'],
    [queue && `partition=${queue}`, 'PARTITION'],
  ];
  return options.flatMap(([option, variable]) => (option ? [[option, `SBATCH_${variable}`]] : []));
}

async function open(exec: Exec): Promise<Scheduler> {
  const settings = await outputOf(exec, 'scontrol', 'scontrol show config');
  const squeue = (flags: string) =>
    outputOf(exec, 'squeue', `${plainly} squeue -u "$(id -un)" -a -h ${flags} -o '${queueFormat}'`);
  const run = async (command: string, script: string) => {
    const answer = await exec(`${plainly} ${script}`);
    const problems = answer.stderr.split('\n').filter((line) => line.trim() !== '');
    const harmless = problems.length > 0 && problems.every((line) => alreadySo.test(line));
    if (answer.code !== 0 && !harmless) throw new HostError(complaint(command, answer));
  };
  return {
    arrayLimit: Math.max(1, Number(/^MaxArraySize\s*=\s*(\d+)/m.exec(settings)?.[1] ?? 1001) - 1),
    async list() {
      // `-t all` keeps ended jobs for a few minutes, which gives their verdicts even without accounting.
      const output = await squeue('-t all');
      const jobs = parseQueue(output);
      if (!mixesHeldTasks(output)) return jobs;
      // `-r` tells them apart, but cannot be the whole listing: it drops the last task of a range with a step.
      const singly = new Map(parseQueue(await squeue('-r -t PENDING')).map((job) => [jobLabel(job), job]));
      return jobs.map((job) => singly.get(jobLabel(job)) ?? job);
    },
    async finished({ endedAfter }) {
      const since = new Date(endedAfter).toISOString().slice(0, 19);
      const answer = await exec(`${plainly} sacct -u "$(id -un)" -S ${since} -P -D --noconvert -o ${accountingFormat}`);
      if (answer.code === 127 || /accounting storage is disabled/i.test(answer.stderr)) return null;
      if (answer.code !== 0) throw new HostError(complaint('sacct', answer));
      return parseAccounting(answer.stdout);
    },
    scriptParts: (request) => ({
      header: directives(request).map(([option]) => `#SBATCH --${option}`),
      jobId: '"$SLURM_ARRAY_JOB_ID"',
      task: '"$SLURM_ARRAY_TASK_ID"',
      node: '"$SLURMD_NODENAME"',
    }),
    async submit(folder, request) {
      const overrides = directives(request).map(([, variable]) => variable);
      return parseSubmit(
        await exec(`cd ${quote(folder)} || exit; unset SBATCH_WAIT ${overrides.join(' ')}; sbatch --parsable job.sh`),
      );
    },
    async control(order, jobs) {
      for (const ids of jobArguments(jobs, (id, [from, to]) => `${id}_[${from}-${to}]`)) {
        await run(orders[order], `${orders[order]} ${ids}`);
      }
    },
    // It takes effect even when it exits 1 over the tasks that have ended.
    setThrottle: (jobId, throttle) =>
      run('scontrol', `scontrol update JobId=${quote(jobId)} ArrayTaskThrottle=${throttle}`),
    readNotice,
  };
}

export const slurm: SchedulerKind = {
  name: 'slurm',
  label: 'Slurm',
  probe: 'command -v squeue && command -v sbatch',
  open,
};
