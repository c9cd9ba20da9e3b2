import { HostError } from '../../hosts/link';
import { type JobRef, jobLabel, type Order } from '../../model/job';
import { batches } from '../../model/lists';
import { quote } from '../../model/text';
import { mebibyte } from '../../model/units';
import { complaint, jobArguments, outputOf } from '../commands';
import type { Exec, Scheduler, SchedulerKind } from '../scheduler';
import {
  accountingFormat,
  mixesHeldTasks,
  parseDetails,
  parseSlots,
  parseAccounting,
  parseQueue,
  parseSubmit,
  queueFormat,
  readNotice,
} from './answers';
import { headerOptions, overridingVariables, resourceOptions } from './directives';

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

const nameOf = ({ id, task }: JobRef) => quote(task === null ? id : `${id}_${task}`);
const directive = (option: string) => `#SBATCH ${option}`;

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
    version: /^SLURM_VERSION\s*=\s*(\S+)/m.exec(settings)?.[1] ?? null,
    singleIsPlain: false,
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
      header: headerOptions(request).map(directive),
      resources: resourceOptions(request.resources).map(directive),
      prelude: [],
      jobId: '"$SLURM_ARRAY_JOB_ID"',
      task: '"$SLURM_ARRAY_TASK_ID"',
      node: '"$SLURMD_NODENAME"',
    }),
    async submit(folder, request) {
      const overrides = overridingVariables(request);
      return parseSubmit(
        await exec(`cd ${quote(folder)} || exit; unset ${overrides.join(' ')}; sbatch --parsable job.sh`),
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
    async requeue(jobs, { memoryBytes, timeSeconds }) {
      const changes = [
        memoryBytes && `MinMemoryNode=${Math.ceil(memoryBytes / mebibyte)}`,
        timeSeconds && `TimeLimit=${Math.ceil(timeSeconds / 60)}`,
      ].filter(Boolean);
      // Only an administrator may raise a time limit; the job is then released as it was.
      const again = changes.length
        ? `scontrol requeuehold "$1" && { scontrol update JobId="$1" ${changes.join(' ')}; scontrol release "$1"; }`
        : 'scontrol requeue "$1"';
      const requeued: JobRef[] = [];
      for (const batch of batches(jobs, 100)) {
        const calls = batch.map((job, i) => `again ${nameOf(job)} && echo "requeued ${i}"`);
        const { stdout } = await exec([`again() { ${again}; }`, ...calls].join('\n'));
        requeued.push(...batch.filter((_, i) => stdout.includes(`requeued ${i}\n`)));
      }
      return requeued;
    },
    inspect: async (job) => parseDetails((await exec(`scontrol show job ${nameOf(job)}`)).stdout),
    slots: async () => parseSlots(await outputOf(exec, 'sinfo', `unset \${!SINFO_@}; sinfo -h -N -o '%N|%C'`)),
    readNotice,
  };
}

export const slurm: SchedulerKind = {
  name: 'slurm',
  label: 'Slurm',
  probe: 'command -v squeue && command -v sbatch',
  open,
};
