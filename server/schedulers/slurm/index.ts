import { HostError } from '../../hosts/link';
import type { ClusterConfig } from '../../model/cluster/config';
import { type JobRef, jobLabel, type Order } from '../../model/cluster/job';
import { batches } from '../../model/lists';
import { quote } from '../../model/text';
import {
  complaint,
  inPieces,
  jobArguments,
  lastOfEach,
  leaveEnclosingJob,
  outputOf,
  runOrder,
  thoseThatSucceed,
  unreadable,
} from '../commands';
import { type Exec, type Scheduler, type SchedulerKind, trialIsLeft } from '../scheduler';
import { againRules, requeueCommand } from './again';
import {
  accountingFormat,
  jobStart,
  mixesHeldTasks,
  originFormat,
  parseSlots,
  parseAccounting,
  parseQueue,
  parseSubmit,
  queueFormat,
} from './answers';
import { figures, headerOptions, otherCluster, resourceOptions } from './directives';
import { EndedRows } from './ended-rows';
import { readNotice } from './endings';
import { slurmScripts } from './script';
import type { Site } from './logs';
import { newsSince } from './news';
import { infer } from './origin';
import { relay } from './relay';
import { scriptInspection } from './scripts';
import * as shell from './shell';

const { alreadySo, followSbatch, plainly } = shell;

const orders: Record<Order, string> = {
  cancel: 'scancel',
  hold: 'scontrol hold',
  release: 'scontrol release',
  // `scontrol suspend` is for administrators.
  suspend: 'scancel -f -s STOP',
  continue: 'scancel -f -s CONT',
};

const nameOf = ({ id, task }: JobRef) => quote(task === null ? id : `${id}_${task}`);
const since = (time: number) => `-S ${new Date(time).toISOString().slice(0, 19)}`;
const directive = (option: string) => `#SBATCH ${option}`;

/** A user's script is written for `srun` as the site has it, and gets none of this. */
const forSrun = [
  // With a login's SBATCH_EXPORT=NONE, the tasks of `srun` would get none of the job's variables.
  'export SLURM_EXPORT_ENV=ALL SRUN_EXPORT_ENV=ALL',
  // In 22.05 and 23.02, `srun` does not take the job's --cpus-per-task by itself.
  '[ -z "${SLURM_CPUS_PER_TASK:-}" ] || export SRUN_CPUS_PER_TASK=$SLURM_CPUS_PER_TASK',
];

// The login profile is read after this, and may set some of them again.
const keepVariables = 'export CHUNKWATCH_JOB_VARIABLES="$(declare -p ${!SLURM_@} ${!SRUN_@})"';

// A log's path may hold the user's name, and that of the node's host.
const userAndHosts = `echo "user $(id -un)"; unset \${!SINFO_@}; timeout 10 sinfo -a -h -N -o '%N %n' | awk '$1 != $2 { print "host", $0 }'`;

async function open(anywhere: Exec, cluster: ClusterConfig): Promise<Scheduler> {
  const exec: Exec = (script) => anywhere(`${followSbatch}\n${script}`);
  const settings = await outputOf(exec, 'scontrol', `scontrol show config && { ${userAndHosts}; true; }`);
  const setting = (pattern: RegExp) => pattern.exec(settings)?.[1];
  const squeue = (flags: string) => outputOf(exec, 'squeue', `${plainly} ${shell.squeue} ${flags} -O '${queueFormat}'`);
  const site: Site = {
    user: setting(/^user (.+)/m) ?? '',
    release: Number.parseFloat(setting(/^SLURM_VERSION\s*=\s*(\S+)/m) ?? ''),
    hosts: new Map([...settings.matchAll(/^host (\S+) (\S+)$/gm)].map(([, node = '', host = '']) => [node, host])),
    hidesGpus: /^GresTypes.*\bgpu/m.test(settings) && !/^AccountingStorageTRES.*gres\/gpu/m.test(settings),
  };
  const jobsIn = (listing: string) => inPieces(listing, jobStart, (piece) => parseQueue(piece, site));
  const endedRows = new EndedRows();
  async function askAccounting(choice: string, filter?: string) {
    const flags = `${choice} -P -D --noconvert -o ${accountingFormat},${originFormat(site)}`;
    const answer = await exec(`set -o pipefail; ${plainly} ${shell.sacct} ${flags}${filter ? ` | ${filter}` : ''}`);
    if (answer.code === 127 || shell.noAccounting.test(answer.stderr)) return null;
    if (answer.code !== 0) throw new HostError(complaint('sacct', answer));
    if (!/^JobID\|/m.test(answer.stdout)) throw unreadable('sacct', answer.stdout);
    return answer.stdout;
  }
  const recordsIn = async (text: string) =>
    lastOfEach(await inPieces(text, jobStart, (piece) => parseAccounting(piece, site)));
  async function sacct(choice: string) {
    const text = await askAccounting(choice);
    return text === null ? null : recordsIn(text);
  }
  const run = (command: string, script: string) => runOrder(exec, command, `${plainly} ${script}`, alreadySo);
  const highestTask = Math.max(1, Number(setting(/^MaxArraySize\s*=\s*(\d+)/m) ?? 1001) - 1);
  return {
    version: setting(/^SLURM_VERSION\s*=\s*(\S+)/m) ?? null,
    singleIsPlain: false,
    submitTrial: `${followSbatch}
      unset SBATCH_WAIT "\${!SCANCEL_@}"
      id=$(sbatch --parsable --hold -J trial job.sh) && { id=\${id##*$'\\n'}; scancel "\${id%%;*}" || exit ${trialIsLeft}; }`,
    relay,
    peakCountsCache: !/jobacct_gather\/linux/.test(settings),
    arrayLimit: Math.min(highestTask, Number(setting(/\bmax_array_tasks=(\d+)/)) || Infinity),
    // `srun -o %a` and `scontrol requeue ARRAY_TASK` go by the real number.
    numbering: ({ isScript }) => (isScript ? { least: 0, most: highestTask, ranges: Infinity, launchers: [] } : null),
    figures,
    listsEndedForMs: 1000 * Number(setting(/^MinJobAge\s*=\s*(\d+)/m) ?? 0),
    async list(options) {
      // `-t all` keeps ended jobs for a few minutes, which gives their verdicts even without accounting.
      const output = await squeue('-t all');
      if (!mixesHeldTasks(output)) return endedRows.jobsIn(output, (rows) => parseQueue(rows, site, options?.folds));
      const jobs = await jobsIn(output);
      // `-r` tells them apart, but cannot be the whole listing: it drops the last task of a range with a step.
      options?.onFurtherCall?.();
      const singly = new Map((await jobsIn(await squeue('-r -t PENDING'))).map((job) => [jobLabel(job), job]));
      return jobs.map((job) => singly.get(jobLabel(job)) ?? job);
    },
    finished: ({ endedAfter }) => sacct(since(endedAfter)),
    async newlyFinished({ endedAfter }, wantedAfter, known) {
      const news = newsSince(endedAfter, wantedAfter, known);
      const output = await askAccounting(since(endedAfter), news.filter);
      if (output === null) return null;
      const { text, tally } = news.read(output);
      return { records: await recordsIn(text), tally };
    },
    scriptParts: (request) => ({
      header: headerOptions(request).map(directive),
      resources: resourceOptions(request.resources, cluster.memoryPerCore ?? false).map(directive),
      prelude: [...(request.isScript ? [] : forSrun), keepVariables],
      jobId: request.plain ? '"$SLURM_JOB_ID"' : '"$SLURM_ARRAY_JOB_ID"',
      task: request.plain ? '1' : '"$SLURM_ARRAY_TASK_ID"',
      node: '"$SLURMD_NODENAME"',
      output: '%.out',
    }),
    objection: (lines) => otherCluster(lines, setting(/^ClusterName\s*=\s*(\S+)/m)),
    async submit(folder, request) {
      // Slurm takes the whole path of the output for a pattern, in which a backslash cannot be escaped.
      if (folder.includes('\\'))
        return { kind: 'refused', message: 'Slurm cannot write below a backslash. Choose another workdir.' };
      return parseSubmit(await exec(`cd ${quote(folder)} || exit; ${leaveEnclosingJob} ${shell.sbatch(request)}`));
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
    setThrottle: (jobId, throttle) => run('scontrol', shell.throttleCommand(quote(jobId), throttle)),
    requeue: (jobs, request) => thoseThatSucceed(exec, jobs, (job) => requeueCommand(job, request)),
    requeueCommand,
    again: {
      rules: againRules,
      send: async (script) =>
        parseSubmit(await exec(`${leaveEnclosingJob} unset SBATCH_WAIT SBATCH_ARRAY_INX\n${script}`)),
    },
    // The listing has given the reason.
    inspect: () => Promise.resolve({ reason: null }),
    inspection: scriptInspection(exec),
    async recall(job, { line }) {
      if (line !== undefined || !(site.release >= 21.08)) return null;
      const records = await sacct(`-X -j ${quote(job.id)}`);
      return records?.findLast(({ id, name }) => id === job.id && name === job.name)?.origin ?? null;
    },
    infer: (job, origin) => infer(job, origin, site),
    slots: async () => parseSlots(await outputOf(exec, 'sinfo', `unset \${!SINFO_@}; sinfo -h -N -o '%N|%C|%m'`)),
    readNotice,
  };
}

export const slurm: SchedulerKind = {
  name: 'slurm',
  label: 'Slurm',
  probe: 'command -v squeue && command -v sbatch',
  unconfigured: /establish a configuration source|Unable to (?:process|read) config|slurm\.conf/,
  scripts: slurmScripts,
  open,
};
