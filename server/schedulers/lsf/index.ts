import { HostError } from '../../hosts/link';
import type { ClusterConfig } from '../../model/cluster/config';
import { type Job, jobLabel, type Order } from '../../model/cluster/job';
import { quote } from '../../model/text';
import {
  complaint,
  inPieces,
  jobArguments,
  leaveEnclosingJob,
  outputOf,
  runOrder,
  thoseThatSucceed,
} from '../commands';
import {
  type Exec,
  type JobDetails,
  type ListOptions,
  type Scheduler,
  type SchedulerKind,
  trialIsLeft,
} from '../scheduler';
import { againRules, mostRanges, requeueCommand } from './again';
import { parseDetails, parseSlots, parseSubmit, readNotice } from './answers';
import { countingOf, figuresOf, headerOptions, resourceOptions } from './directives';
import { parseHistory } from './history';
import { type Form, forms, isNotUnderstood, parseListing } from './listing';
import { blockStart } from './long-form';
import { rawIdOf, type Site } from './origin';
import { relayOf } from './relay';
import { recallScript } from './report';
import { lsfScripts } from './script';
import { alreadySo, bhist, bjobs, bsub, forSubmitting, noHistory, plainly, throttleCommand } from './shell';

const orders: Record<Order, string> = {
  cancel: 'bkill',
  hold: 'bstop',
  release: 'bresume',
  suspend: 'bstop',
  continue: 'bresume',
};

const directive = (option: string) => `#BSUB ${option}`;

async function open(exec: Exec, cluster: ClusterConfig): Promise<Scheduler> {
  const identity = await outputOf(exec, 'lsid', 'lsid');
  const { stdout: settings } = await exec(
    `${plainly} bparams -a 2>/dev/null || bparams -l; cat "\${LSF_ENVDIR:-/etc}/lsf.conf"; echo; echo "home $HOME"`,
  );
  const version = /\d+(?:\.\d+)+/.exec(identity)?.[0] ?? null;
  const isDescendant = /volclava|openlava/i.test(identity);
  // On an empty queue, volclava seems to understand forms that it garbles on a full one.
  const untried: Form[] = isDescendant ? ['wide'] : ['json', 'delimited', 'wide'];

  // Units after a figure came with the same release as JSON, 10.1.0.2.
  const takesSuffix = /IBM/.test(identity) && /^(?:10\.1\.0\.(?:[2-9]|\d\d)|10\.[2-9]|1[1-9]\.)/.test(version ?? '');
  const counting = countingOf(settings, cluster, takesSuffix);
  const arrayLimit = Number(/MAX_JOB_ARRAY_SIZE\s*=\s*(\d+)/.exec(settings)?.[1] ?? 1000);
  const site: Site = { home: /^home (.+)/m.exec(settings)?.[1] ?? '$HOME', counting, isDescendant };
  const cleanPeriods = [...settings.matchAll(/^\s*CLEAN_PERIOD(?:_DONE)?\s*=\s*(\d+)/gm)].map(([, time]) =>
    Number(time),
  );
  // volclava's `-l` garbles a path that holds %I.
  let longFlag = '-UF';

  /** volclava names a task's output by it, where `-o` is a folder. */
  const withRawIds = (jobs: Job[]) =>
    jobs.map((job) => (isDescendant && job.task !== null && job.node ? { ...job, rawId: rawIdOf(job) } : job));

  async function list(options?: ListOptions): Promise<Job[]> {
    const [form = 'wide'] = untried;
    const answer = await exec(`${plainly} ${bjobs} ${forms[form].flags}`);
    if (form === 'wide' || !isNotUnderstood(answer)) return withRawIds(parseListing(form, answer));
    if (untried[0] === form) untried.shift();
    options?.onFurtherCall?.();
    return list(options);
  }

  /** Two tasks tell all that there is to know of an array. */
  async function details(labels: readonly string[]): Promise<Map<string, JobDetails>> {
    const firstTwo = `awk '/^Job <[0-9]/ { id = $2; sub(/[[>].*/, "", id); seen[id]++ } seen[id] <= 2'`;
    const answer = await exec(`${plainly} bjobs ${longFlag} ${labels.map(quote).join(' ')} | ${firstTwo}`);
    if (longFlag === '-UF' && isNotUnderstood(answer)) {
      longFlag = '-l';
      return details(labels);
    }
    const found = parseDetails(answer.stdout, site);
    const areGone = /is not found|No (?:matching )?job/.test(answer.stderr + answer.stdout);
    if (found.size === 0 && !areGone) throw new HostError(complaint('bjobs', answer));
    return found;
  }

  return {
    version,
    singleIsPlain: false,
    // bsub has no dry run, so the job is held and killed. To bkill, the id 0 would mean all of the user's jobs.
    submitTrial: `${forSubmitting} said=$(${bsub('-H -J trial')}) && [[ $said != *'Job not submitted'* ]] && {
      [[ $said =~ Job\\ .([1-9][0-9]*) ]] && bkill "\${BASH_REMATCH[1]}" || exit ${trialIsLeft}; }`,
    relay: relayOf(isDescendant),
    listsEndings: true,
    listsEndedForMs: cleanPeriods.length > 0 ? 1000 * Math.min(...cleanPeriods) : 0,
    peakCountsCache: true,
    figures: figuresOf(counting),
    arrayLimit,
    // `blaunch` and MPI find their job by the task's number. The ranges are part of the name, whose length is limited.
    numbering: () => ({ least: 1, most: arrayLimit, ranges: mostRanges, launchers: ['blaunch', 'mpirun', 'mpiexec'] }),
    list,
    async finished({ endedAfter }) {
      const since = new Date(endedAfter).toISOString().slice(0, 16).replace(/[-T]/g, '/');
      const answer = await exec(`${plainly} ${bhist(since)}`);
      if (answer.code === 127) return null;
      const none = noHistory.test(answer.stdout + answer.stderr);
      if (answer.code !== 0 && !none) throw new HostError(complaint('bhist', answer));
      return withRawIds(await inPieces(answer.stdout, blockStart, (piece) => parseHistory(piece, answer.time, site)));
    },
    scriptParts: (request) => ({
      header: headerOptions(request).map(directive),
      resources: resourceOptions(request.resources, counting).map(directive),
      prelude: ['unset LSB_NTRIES'],
      // A job that is forwarded to another cluster gets a new id there, and is still listed here under the old one.
      jobId: '"${LSB_REMOTEJID:-$LSB_JOBID}"',
      task: request.plain ? '1' : '"${LSB_REMOTEINDEX:-$LSB_JOBINDEX}"',
      node: '"$HOSTNAME"',
      output: '%.out',
    }),
    submit: async (folder) =>
      parseSubmit(await exec(`${leaveEnclosingJob} ${forSubmitting} cd ${quote(folder)} && ${bsub()}`)),
    async control(order, jobs) {
      // To LSF, the id 0 means all of the user's jobs.
      const named = jobs.filter(({ id }) => Number(id) > 0);
      for (const ids of jobArguments(named, (id, [from, to]) => `${id}[${from === to ? from : `${from}-${to}`}]`)) {
        await runOrder(exec, orders[order], `${plainly} ${orders[order]} ${ids}`, alreadySo);
      }
    },
    setThrottle: (jobId, throttle) =>
      runOrder(exec, 'bmod', `${plainly} ${throttleCommand(quote(jobId), throttle)}`, alreadySo),
    requeue: (jobs, request) =>
      thoseThatSucceed(
        (script) => exec(`${plainly}\n${script}`),
        jobs,
        (job) => requeueCommand(job, request),
      ),
    requeueCommand,
    again: {
      rules: againRules,
      send: async (script) => parseSubmit(await exec(`${leaveEnclosingJob} ${forSubmitting}\n${script}`)),
    },
    inspect: async (job) => (await details([jobLabel(job)])).get(job.id) ?? { reason: null },
    inspection: { limit: 500, of: (jobs) => details(jobs.map(({ id }) => id)) },
    recall: (job, origin) => recallScript(exec, job, origin),
    slots: async () => parseSlots(await outputOf(exec, 'bhosts', `${plainly} bhosts -w && { lshosts -w || true; }`)),
    readNotice,
  };
}

export const lsf: SchedulerKind = {
  name: 'lsf',
  label: 'LSF',
  probe: 'command -v bjobs && command -v bsub',
  scripts: lsfScripts,
  unconfigured: /lsf\.conf/,
  open,
};
