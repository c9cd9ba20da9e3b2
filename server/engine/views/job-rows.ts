/** One row of the Jobs page. Only the rows that are shown are made, and each reads just a few of its jobs from the store. */
import type { JobFailure, JobTally, ListRow } from '../../model/api/job-page';
import { type Counts, mostUrgent, noCounts } from '../../model/attempt/states';
import type { KnownJob } from '../../model/cluster/known-job';
import { groupBy, sum } from '../../model/lists';
import { iso } from '../../model/units';
import type { Cluster } from '../clusters/cluster';
import type { ListedJob } from '../jobs/job-list';
import { type Match, rowKey } from './job-filter';
import { forbiddenFor, jobView } from './jobs';

const failuresShown = 3;

export function countJobs(lists: Iterable<readonly ListedJob[]>): Counts {
  const counts = noCounts();
  for (const jobs of lists) for (const { state } of jobs) counts[state]++;
  return counts;
}

function stored({ board }: Cluster, job: ListedJob | undefined): KnownJob {
  const known = job && board.store.get(job);
  if (!known) throw new Error(`Job ${job?.id} is listed, but not stored.`);
  return known;
}

export function tallyOf(cluster: Cluster, jobs: readonly ListedJob[], isWhole = true): JobTally {
  const samples = [...groupBy(jobs, ({ state }) => state)].map(([state, [job]]) => ({
    state,
    job: stored(cluster, job),
  }));
  return { counts: countJobs([jobs]), forbidden: forbiddenFor(cluster, samples, isWhole) };
}

function failuresOf(cluster: Cluster, jobs: readonly ListedJob[]): Pick<ListRow, 'failures' | 'otherFailures'> {
  const groups = [...groupBy(jobs, ({ failure }) => failure)].flatMap(([key, alike]) => (key ? { key, alike } : []));
  const largest = new Set(groups.toSorted((a, b) => b.alike.length - a.alike.length).slice(0, failuresShown));
  // Not shown by size, which would move a button from under the pointer as jobs fail.
  const failures = groups
    .filter((group) => largest.has(group))
    .map(({ key, alike }): JobFailure => ({ key, ...tallyOf(cluster, alike), job: viewOf(cluster, alike[0]) }));
  return { failures, otherFailures: sum(groups.map((group) => (largest.has(group) ? 0 : group.alike.length))) };
}

const viewOf = (cluster: Cluster, job: ListedJob | undefined) => jobView(cluster, stored(cluster, job));

/** Null if none is known. */
function extreme(figures: readonly (number | null)[], pick: (a: number, b: number) => number): number | null {
  return figures.reduce((best, one) => (best === null || one === null ? (best ?? one) : pick(best, one)), null);
}

export function listRowOf(match: Match, title = match.row.title): ListRow {
  const { cluster, row, jobs } = match;
  const { kind, submissions } = row;
  const tally = tallyOf(cluster, jobs, kind !== 'job' || jobs[0]?.task === null);
  const urgent = mostUrgent(tally.counts);
  const waiting = jobs.find(({ state }) => state === 'queued' || state === 'held');
  const queues = new Set(jobs.flatMap(({ queue }) => queue ?? []));
  const most = (figure: (job: ListedJob) => number | null) => extreme(jobs.map(figure), Math.max);
  const times = submissions.map(({ submittedAt }) => submittedAt);
  const first = jobs.find(({ state }) => state === urgent);
  return {
    key: rowKey(match),
    kind,
    title,
    id: kind === 'job' || kind === 'array' ? (submissions[0]?.id ?? null) : null,
    total: sum(submissions.map(({ tasks }) => tasks.size)),
    ...tally,
    job: viewOf(cluster, first),
    waitsFor: waiting ? viewOf(cluster, waiting).reason : null,
    queue: queues.size === 1 ? ([...queues][0] ?? null) : null,
    submittedAt: iso(extreme(times, Math.min)),
    ranSeconds: most(({ ranSeconds }) => ranSeconds),
    memoryBytes: most(({ memoryBytes }) => memoryBytes),
    peakBytes: most(({ peakBytes }) => peakBytes),
    // A run's own page knows its failures better, and which of them have been mended since.
    ...failuresOf(cluster, kind === 'array' || kind === 'family' ? jobs : []),
  };
}
