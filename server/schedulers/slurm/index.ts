import { HostError } from '../../hosts/link';
import { type JobRef, jobLabel, type Order } from '../../model/cluster/job';
import { batches } from '../../model/lists';
import { quote } from '../../model/text';
import { mebibyte } from '../../model/units';
import { complaint, jobArguments, outputOf, runOrder, thoseThatSucceed } from '../commands';
import type { Exec, Scheduler, SchedulerKind } from '../scheduler';
import {
  accountingFormat,
  detailFields,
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
  const run = (command: string, script: string) => runOrder(exec, command, `${plainly} ${script}`, alreadySo);
  return {
    version: /^SLURM_VERSION\s*=\s*(\S+)/m.exec(settings)?.[1] ?? null,
    singleIsPlain: false,
    peakCountsCache: !/jobacct_gather\/linux/.test(settings),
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
      output: '%.out',
    }),
    async submit(folder, request) {
      // Slurm takes the whole path of the output for a pattern, in which a backslash cannot be escaped.
      if (folder.includes('\\'))
        return { kind: 'refused', message: 'Slurm cannot write below a backslash. Choose another workdir.' };
      const command = 'sbatch --parsable --output="${PWD//%/%%}/%a.out" job.sh';
      const overrides = overridingVariables(request).join(' ');
      return parseSubmit(await exec(`cd ${quote(folder)} || exit; unset ${overrides}; ${command}`));
    },
    async control(order, jobs) {
      // While an array has pending tasks, scancel delivers a signal at once and then tries again for over a minute.
      if (order === 'suspend' || order === 'continue') {
        for (const batch of batches(jobs, 50))
          await exec(`${plainly} ${batch.map((job) => `timeout 5 ${orders[order]} ${nameOf(job)} &`).join('\n')} wait`);
        return;
      }
      for (const ids of jobArguments(jobs, (id, [from, to]) => `${id}_[${from}-${to}]`)) {
        await run(orders[order], `${orders[order]} ${ids}`);
      }
    },
    // It takes effect even when it exits 1 over the tasks that have ended.
    setThrottle: (jobId, throttle) =>
      run('scontrol', `scontrol update JobId=${quote(jobId)} ArrayTaskThrottle=${throttle}`),
    requeue(jobs, { memoryBytes, timeSeconds }) {
      const changes = [
        memoryBytes && `MinMemoryNode=${Math.ceil(memoryBytes / mebibyte)}`,
        timeSeconds && `TimeLimit=${Math.ceil(timeSeconds / 60)}`,
      ].filter(Boolean);
      // Only an administrator may raise a time limit; the job is then released as it was.
      return thoseThatSucceed(exec, jobs, (job) => {
        const id = nameOf(job);
        return changes.length > 0
          ? `scontrol requeuehold ${id} && { scontrol update JobId=${id} ${changes.join(' ')}; scontrol release ${id}; }`
          : `scontrol requeue ${id}`;
      });
    },
    async inspect(job) {
      const { stdout } = await exec(`${plainly} squeue -h -t all -j ${quote(job.id)} -O ${detailFields} | head -n 1`);
      return parseDetails(stdout, job);
    },
    slots: async () => parseSlots(await outputOf(exec, 'sinfo', `unset \${!SINFO_@}; sinfo -h -N -o '%N|%C|%m'`)),
    readNotice,
  };
}

export const slurm: SchedulerKind = {
  name: 'slurm',
  label: 'Slurm',
  probe: 'command -v squeue && command -v sbatch',
  open,
};
