import { HostError } from '../../hosts/link';
import { type Job, jobLabel, type Order } from '../../model/cluster/job';
import { batches } from '../../model/lists';
import { quote } from '../../model/text';
import { compactTime, complaint, inPieces, leaveEnclosingJob, outputOf, runOrder } from '../commands';
import { type Exec, type Scheduler, type SchedulerKind, trialIsLeft } from '../scheduler';
import { openPbsAgain, torqueAgain } from './again';
import { parseDetails, parseSlots, parseSubmit, readNotice } from './answers';
import { foreignQueue } from './destination';
import { type Dialect, openPbs, torqueDialect } from './dialects';
import { figures } from './figures';
import { parseQueue, pieceStart } from './listing';
import { relayOf } from './relay';
import { pbsScripts, torqueScripts } from './script';
import { endedSince, forSubmitting, isGone, plainly, qselect, throttleCommand } from './shell';

const orders: Record<Order, string> = {
  cancel: 'qdel',
  hold: 'qhold',
  release: 'qrls',
  suspend: 'qsig -s suspend',
  continue: 'qsig -s resume',
};

const noHistory = /not configured to maintain job history/;

/** As many as fit a command line of Linux. */
const idsPerCall = 25_000;

const directive = (option: string) => `#PBS ${option}`;

async function open(exec: Exec, dialect: Dialect): Promise<Scheduler> {
  const isOpenPbs = dialect === openPbs;
  const settings = await outputOf(exec, 'qstat', 'qstat --version 2>&1; qstat -B -f');
  const version = /(?:pbs_version =|Version:) *(\S+)/i.exec(settings)?.[1] ?? null;
  const history = isOpenPbs && /job_history_enable = True/i.test(settings) ? '-x' : '';
  // PBS Professional counts in years from 2020 on. The throttle came in 2021.1, and in OpenPBS 22.
  const major = Number.parseInt(version ?? '', 10);
  const hasThrottle = !isOpenPbs || (major > 20 && major !== 2020);
  let { fullFlags } = dialect;

  /** `qstat -u` would turn the answer into a table that cuts names and ids, so the ids are asked for first. */
  async function select(filter: string): Promise<string[] | null> {
    const selection = await exec(`${plainly} ${qselect} ${filter}`);
    if (noHistory.test(selection.stderr)) return null;
    if (selection.code !== 0) throw new HostError(complaint('qselect', selection));
    return (selection.stdout.match(/^\d\S*$/gm) ?? []).map((id) => id.replace(/\[\d+\]/, '[]'));
  }

  const selectEnded = (after: number) => select(endedSince(compactTime(after)));

  async function describe(ids: readonly string[], flags: string, onCall?: () => void): Promise<Job[]> {
    const jobs: Job[][] = [];
    for (const batch of batches([...new Set(ids)], idsPerCall)) {
      onCall?.();
      const answer = await exec(`${plainly} qstat ${flags} ${fullFlags} ${batch.map(quote).join(' ')}`);
      if (/(?:invalid|illegal|conflicting) option/i.test(answer.stderr) && fullFlags !== '-t -f') {
        fullFlags = '-t -f';
        return describe(ids, flags, onCall);
      }
      const problems = answer.stderr.split('\n').filter(Boolean);
      const onlyGone = problems.length > 0 && problems.every((line) => isGone.test(line));
      if (!onlyGone && (answer.code !== 0 || answer.stdout.trim() === ''))
        throw new HostError(complaint('qstat', answer));
      jobs.push(await inPieces(answer.stdout, pieceStart(dialect), (piece) => parseQueue(piece, dialect)));
    }
    return jobs.flat();
  }

  // A job that has moved to another server is in the history, though it has not ended. So it is followed by its id.
  let unfinished = (history && (await select(`${history} -s M`))) || [];
  // A long history may be more than one call has time for. It is then spread over several listings.
  let mostEnded = Infinity;
  let backlog: string[] = [];

  const send = async (script: string) =>
    parseSubmit(await exec(`${leaveEnclosingJob} ${forSubmitting(dialect)} ${script}`));

  return {
    version,
    singleIsPlain: isOpenPbs,
    // qsub has no dry run, so the job is held and deleted.
    submitTrial: `${forSubmitting(dialect)} id=$(qsub -h -N trial job.sh) && { qdel "$id" || exit ${trialIsLeft}; }`,
    relay: relayOf({ dialect, hasHistory: history !== '', hasThrottle }),
    listsEndings: true,
    peakCountsCache: true,
    figures,
    arrayLimit: Number(/max_(?:job_)?array_size = (\d+)/.exec(settings)?.[1] ?? 10_000),
    listsHistory: history !== '',
    async list({ endedAfter = 0, onFurtherCall } = {}) {
      const here = (await select('')) ?? [];
      if (history) onFurtherCall?.();
      const ended = history ? await selectEnded(endedAfter) : null;
      if (!ended) return describe(here, '', onFurtherCall);
      const due = [...new Set([...backlog, ...ended])];
      const taken = due.slice(0, mostEnded);
      const jobs = await describe([...here, ...taken, ...unfinished], history, onFurtherCall).catch(
        (error: unknown) => {
          mostEnded = Math.max(500, Math.ceil(taken.length / 4));
          throw error;
        },
      );
      backlog = due.slice(taken.length);
      if (backlog.length === 0) mostEnded = Infinity;
      unfinished = jobs.flatMap(({ id, state }) => (state === 'ended' ? [] : id));
      return jobs;
    },
    // Torque keeps ended jobs in its listing for a few minutes, and users cannot read its accounting.
    async finished({ endedAfter }) {
      const ids = history ? await selectEnded(endedAfter) : null;
      return ids && describe(ids, history);
    },
    scriptParts: (request) => ({
      header: [`-N ${request.name}`, '-S /bin/bash', '-j oe', ...dialect.arrayOptions(request)].map(directive),
      resources: dialect.resourceOptions(request.resources).map(directive),
      prelude: [],
      jobId: '"${PBS_JOBID/\\[*\\]/[]}"',
      task: `"\${${dialect.taskVariable}:-1}"`,
      node: '"$HOSTNAME"',
      output: dialect.output,
    }),
    objection: (lines) => foreignQueue(lines.filter((line) => line.startsWith('#PBS')).join('\n'), settings, dialect),
    submit: (folder) => send(`cd ${quote(folder)} && qsub job.sh`),
    again: { rules: isOpenPbs ? openPbsAgain : torqueAgain, send },
    async control(order, jobs) {
      // An element is held only with its array, and so is released with it.
      const isWhole = isOpenPbs && order === 'release';
      const labels = new Set(jobs.map((job) => (isWhole ? job.id : jobLabel(job))));
      for (const batch of batches([...labels], 200)) {
        await runOrder(exec, orders[order], `${orders[order]} ${batch.map(quote).join(' ')}`, isGone);
      }
    },
    forbids(order, { task }) {
      if (order === 'suspend' || order === 'continue')
        return `${dialect.label} lets only operators suspend or continue a job.`;
      return isOpenPbs && order === 'hold' && task !== null ? 'PBS holds a whole array, and not a part of one.' : null;
    },
    setThrottle: hasThrottle
      ? (jobId, throttle) => runOrder(exec, 'qalter', throttleCommand(dialect, quote(jobId), throttle), isGone)
      : null,
    inspect: async (job) => parseDetails((await exec(`qstat ${history} -f ${quote(job.id)}`)).stdout),
    slots: async () => parseSlots(await outputOf(exec, 'pbsnodes', 'pbsnodes -a')),
    readNotice,
  };
}

export const pbs: SchedulerKind = {
  name: 'pbs',
  label: openPbs.label,
  probe: 'case $(qstat --version 2>&1) in *pbs_version*) ;; *) false ;; esac',
  scripts: pbsScripts,
  open: (exec) => open(exec, openPbs),
};

export const torque: SchedulerKind = {
  name: 'torque',
  label: torqueDialect.label,
  probe: 'case $(qstat --version 2>&1) in [Vv]ersion:*) ;; *) false ;; esac',
  scripts: torqueScripts,
  open: (exec) => open(exec, torqueDialect),
};
