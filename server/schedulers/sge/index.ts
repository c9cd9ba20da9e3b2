import { HostError } from '../../hosts/link';
import type { ClusterConfig } from '../../model/cluster';
import { quote } from '../../model/text';
import { mebibyte } from '../../model/units';
import { complaint, jobArguments, outputOf } from '../commands';
import type { ArrayRequest, Exec, Order, Scheduler, SchedulerKind } from '../scheduler';
import { parseAccounting, parseQueue, parseReason, parseSubmit, qmasterSilent } from './answers';

const orders: Record<Order, string> = {
  cancel: 'qdel',
  hold: 'qhold',
  release: 'qrls',
  suspend: 'qmod -sj',
  continue: 'qmod -usj',
};

function directives({ name, size, throttle, resources }: ArrayRequest, parallelEnvironment: string): string[] {
  const { cores, memoryBytes, timeSeconds, queue } = resources;
  const slots = cores ?? 1;
  const options = [
    `-N ${name}`,
    `-t 1-${size}`,
    throttle && `-tc ${throttle}`,
    '-S /bin/bash -cwd -j y -o $TASK_ID.out',
    // Without it, a request that no node can meet waits for ever.
    '-w e',
    slots > 1 && `-pe ${parallelEnvironment} ${slots}`,
    // h_vmem counts per slot.
    memoryBytes && `-l h_vmem=${Math.ceil(memoryBytes / slots / mebibyte)}M`,
    timeSeconds && `-l h_rt=${Math.ceil(timeSeconds)}`,
    queue && `-q ${queue}`,
  ];
  return options.flatMap((option) => (option ? `#$ ${option}` : []));
}

async function open(exec: Exec, cluster: ClusterConfig): Promise<Scheduler> {
  // Some sites keep qconf from users; the defaults then do.
  const settings = (await exec('qconf -sconf; qconf -spl')).stdout;
  const parallelEnvironment =
    cluster.parallelEnvironment ??
    /^(?:smp|threaded|threads|openmp|omp|sharedmem|shared)$/m.exec(settings)?.[0] ??
    'smp';
  // The exit codes mislead: an unknown job gives 1 or 3, and a refusal may give 0.
  const run = async (command: string, words: string) => {
    const answer = await exec(`${command} ${words}`);
    const said = answer.stdout + answer.stderr;
    const answered = !qmasterSilent.test(said) && (answer.code === 0 || /does not exist|\bjob\b|task/i.test(said));
    if (!answered) throw new HostError(complaint(command, answer));
  };
  return {
    arrayLimit: Number(/^max_aj_tasks\s+(\d+)/m.exec(settings)?.[1]) || 75_000,
    list: async () => parseQueue(await outputOf(exec, 'qstat', 'TZ=UTC qstat -xml -u "$(id -un)"')),
    async finished({ startedAfter }) {
      const since = new Date(startedAfter).toISOString().slice(0, 16).replace(/\D/g, '');
      const answer = await exec(`TZ=UTC qacct -o "$(id -un)" -b ${since} -j`);
      if (answer.code === 127) return null;
      const none = /no jobs running since startup|not found/.test(answer.stdout + answer.stderr);
      if (answer.code !== 0 && !none) throw new HostError(complaint('qacct', answer));
      return parseAccounting(answer.stdout);
    },
    scriptParts: (request) => ({
      header: directives(request, parallelEnvironment),
      jobId: '"$JOB_ID"',
      task: '"$SGE_TASK_ID"',
      node: '"$HOSTNAME"',
    }),
    submit: async (folder) => parseSubmit(await exec(`cd ${quote(folder)} && qsub -terse job.sh`)),
    async control(order, jobs) {
      for (const ids of jobArguments(jobs, (id, [from, to]) => `${id}.${from}-${to}:1`)) await run(orders[order], ids);
    },
    setThrottle: (jobId, throttle) => run('qalter', `-tc ${throttle} ${quote(jobId)}`),
    explain: async (jobId) => parseReason((await exec(`qstat -j ${quote(jobId)}`)).stdout),
  };
}

export const sge: SchedulerKind = {
  name: 'sge',
  label: 'Grid Engine',
  probe: 'case $(qstat -help 2>&1) in *GE\\ [0-9]* | *GCS\\ [0-9]* | *OCS\\ [0-9]*) ;; *) false ;; esac',
  open,
};
