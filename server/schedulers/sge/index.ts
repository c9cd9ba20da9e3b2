import { HostError } from '../../hosts/link';
import type { ClusterConfig } from '../../model/cluster/config';
import type { Order } from '../../model/cluster/job';
import { quote, quotePath } from '../../model/text';
import {
  complaint,
  inPieces,
  jobArguments,
  lastOfEach,
  leaveEnclosingJob,
  outputOf,
  thoseThatSucceed,
} from '../commands';
import { type Exec, type Scheduler, type SchedulerKind, trialIsLeft } from '../scheduler';
import { accountingScript, noRecords } from './accounting';
import { againRules, requeueCommand } from './again';
import { jobListsIn, parseAccounting, parseDetails, parseJobLists, parseSlots, parseSubmit } from './answers';
import { parseInspection } from './details';
import { figures, headerOptions, isParallel, resourceOptions } from './directives';
import { countingIn } from './held';
import { qmasterSilent } from './refusals';
import { relay } from './relay';
import { sgeScripts } from './script';
import { qstat, qsub, throttleCommand } from './shell';

const orders: Record<Order, string> = {
  cancel: 'qdel',
  hold: 'qhold',
  release: 'qrls',
  suspend: 'qmod -sj',
  continue: 'qmod -usj',
};

const directive = (option: string) => `#$ ${option}`;

async function open(exec: Exec, cluster: ClusterConfig): Promise<Scheduler> {
  // Some sites keep qconf from users; the defaults then do.
  const { stdout: settings } = await exec(`qconf -help 2>&1 | head -n 1; qconf -sconf; qconf -spl; qconf -sc
    grep ^qmaster_spool_dir "$SGE_ROOT/\${SGE_CELL:-default}/common/bootstrap"`);
  const spool = /^qmaster_spool_dir\s+(\/\S*)/m.exec(settings)?.[1] ?? null;
  const named = (names: string) => new RegExp(`^(?:${names})(?=\\s|$)`, 'm').exec(settings)?.[0];
  const threads = named('smp|threaded|threads|openmp|omp|sharedmem|shared');
  const gpus = named('gpu|gpus|ngpus');
  const counting = countingIn(settings, threads, gpus);
  const site = {
    threads: cluster.parallelEnvironment ?? threads ?? 'smp',
    ranks: cluster.parallelEnvironment ?? named('mpi|orte|openmpi|mpich') ?? named('smp') ?? 'mpi',
    gpus: gpus ?? 'gpu',
  };
  // The exit codes mislead: an unknown job gives 1 or 3, and a refusal may give 0.
  const run = async (command: string, script: string) => {
    const answer = await exec(script);
    const said = answer.stdout + answer.stderr;
    const answered = !qmasterSilent.test(said) && (answer.code === 0 || /does not exist|\bjob\b|task/i.test(said));
    if (!answered) throw new HostError(complaint(command, answer));
  };
  return {
    version: /^\w+ (\d\S*)/.exec(settings)?.[1] ?? null,
    singleIsPlain: false,
    submitTrial: `id=$(${qsub('-h -N trial')}) && { id=\${id##*$'\\n'}; qdel "\${id%%.*}" || exit ${trialIsLeft}; }`,
    relay,
    peakCountsCache: false,
    figures,
    // `range_list_move_first_n_ids` of 8.1.9 takes every range after the one in which it should stop.
    gapLiftsThrottle: true,
    arrayLimit: Number(/^max_aj_tasks\s+(\d+)/m.exec(settings)?.[1]) || 75_000,
    // `qrsh -inherit`, by which MPI starts its ranks, finds its job by the task's number.
    numbering: ({ resources }) =>
      isParallel(resources) ? { least: 1, most: Infinity, ranges: 1, launchers: ['qrsh', 'mpirun', 'mpiexec'] } : null,
    async defaultOptions(folder) {
      // Each overrules the one before it.
      const own = folder === null ? '' : quotePath(`${folder}/.sge_request`);
      const files = `"$SGE_ROOT/\${SGE_CELL:-default}/common/sge_request" ~/.sge_request ${own}`;
      return (await exec(`for file in ${files}; do cat "$file" && echo; done`)).stdout;
    },
    async list(options) {
      const output = await outputOf(exec, 'qstat', `TZ=UTC ${qstat} -r`);
      return inPieces(jobListsIn(output), /<job_list/, (piece) => parseJobLists(piece, counting, options?.folds));
    },
    async finished(window) {
      const answer = await exec(accountingScript(window));
      if (answer.code === 127) return null;
      const none = noRecords.test(answer.stdout + answer.stderr);
      if (answer.code !== 0 && !none) throw new HostError(complaint('qacct', answer));
      return lastOfEach(await inPieces(answer.stdout, /^={20,}$/, (piece) => parseAccounting(piece, counting)));
    },
    scriptParts: (request) => ({
      header: headerOptions(request).map(directive),
      resources: resourceOptions(request.resources, site).map(directive),
      prelude: [],
      jobId: '"$JOB_ID"',
      task: request.plain ? '1' : '"$SGE_TASK_ID"',
      node: '"$HOSTNAME"',
      output: '%.out',
    }),
    submit: async (folder) => parseSubmit(await exec(`${leaveEnclosingJob} cd ${quote(folder)} && ${qsub()}`)),
    async control(order, jobs) {
      for (const ids of jobArguments(jobs, (id, [from, to]) => `${id}.${from}-${to}:1`))
        await run(orders[order], `${orders[order]} ${ids}`);
    },
    setThrottle: (jobId, throttle) => run('qalter', throttleCommand(quote(jobId), throttle)),
    requeue: (jobs, request) => thoseThatSucceed(exec, jobs, (job) => requeueCommand(job, request)),
    requeueCommand,
    again: { rules: againRules, send: async (script) => parseSubmit(await exec(`${leaveEnclosingJob}\n${script}`)) },
    inspect: async (job) => parseDetails((await exec(`qstat -j ${quote(job.id)}`)).stdout),
    inspection: {
      limit: 200,
      of: async (jobs) =>
        parseInspection(
          await outputOf(exec, 'qstat', `qstat -xml -j ${quote(jobs.map(({ id }) => id).join())}`),
          spool,
        ),
    },
    infer: (_, origin) => (origin.line ? { ...origin, doubtfulLine: origin.options ? null : origin.line } : origin),
    slots: async () => parseSlots(await outputOf(exec, 'qstat', 'qstat -g c -xml && { qhost || true; }')),
  };
}

export const sge: SchedulerKind = {
  name: 'sge',
  label: 'Grid Engine',
  probe: 'case $(qstat -help 2>&1) in *GE\\ [0-9]* | *GCS\\ [0-9]* | *OCS\\ [0-9]*) ;; *) false ;; esac',
  scripts: sgeScripts,
  open,
};
