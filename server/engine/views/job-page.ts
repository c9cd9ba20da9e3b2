/** The pages of the Jobs page: of rows, and of the jobs within one. */
import type { JobFilter, JobPage, JobSelection, ListRow, MemberPage, SelectionView } from '../../model/api/job-page';
import { byUrgency, type ChunkState, reachedBy, reachedByVerb, sumCounts, verbs } from '../../model/attempt/states';
import { jobLabel } from '../../model/cluster/job';
import { UserError } from '../../model/errors';
import { groupBy } from '../../model/lists';
import { firstFew, shortened } from '../../model/text';
import type { Cluster } from '../clusters/cluster';
import type { Clusters } from '../clusters/registry';
import type { ListedJob } from '../jobs/job-list';
import type { Runs } from '../runs/registry';
import { filtered, type Match, narrowed, selected } from './job-filter';
import { countJobs, listRowOf, tallyOf } from './job-rows';

interface Paging {
  offset: number;
  limit: number;
}

function pageOf<Item>(items: readonly Item[], paging: Paging, rowOf: (item: Item) => ListRow): MemberPage {
  const { limit } = paging;
  const lastPage = Math.max(0, Math.ceil(items.length / limit) - 1);
  const offset = paging.offset < items.length ? paging.offset : lastPage * limit;
  return { total: items.length, offset, rows: items.slice(offset, offset + limit).map(rowOf) };
}

const idNumber = ({ id }: { id: string }) => Number.parseInt(id, 10) || 0;

function liveThenNewest(matches: readonly Match[]): Match[] {
  const ranked = matches.map((match) => ({
    match,
    isLive: match.jobs.some(({ state }) => reachedBy.kill.includes(state)),
    at: match.jobs.reduce((last, { submittedAt }) => Math.max(last, submittedAt ?? 0), 0),
    id: match.row.submissions.reduce((last, one) => Math.max(last, idNumber(one)), 0),
  }));
  return ranked
    .sort((a, b) => Number(b.isLive) - Number(a.isLive) || b.at - a.at || b.id - a.id)
    .map(({ match }) => match);
}

function titleOf(runs: Runs, { row: { kind, title } }: Match): string {
  if (kind === 'relay') return `Relay of ${runs.nameOf(title) ?? title}`;
  return (kind === 'run' && runs.nameOf(title)) || title;
}

export async function jobPage(clusters: Clusters, runs: Runs, query: JobFilter & Paging): Promise<JobPage> {
  const { cluster, search, state } = query;
  const found = await filtered(clusters, { cluster, search });
  const matches = state ? narrowed(found, (job) => job.state === state) : found;
  return {
    counts: countJobs(found.map(({ jobs }) => jobs)),
    ...pageOf(liveThenNewest(matches), query, (match) => listRowOf(match, titleOf(runs, match))),
  };
}

function memberRow(cluster: Cluster, job: ListedJob): ListRow {
  const { name, submittedAt } = job;
  const own = { id: jobLabel(job), name, submittedAt, tasks: new Map([[job.task, job]]) };
  return listRowOf({ cluster, row: { kind: 'job', title: name, submissions: [own] }, jobs: [job] });
}

const urgency = (state: ChunkState) => byUrgency.indexOf(state);

const troubleFirst = (a: ListedJob, b: ListedJob) =>
  urgency(a.state) - urgency(b.state) || idNumber(a) - idNumber(b) || (a.task ?? 0) - (b.task ?? 0);

export async function memberPage(
  clusters: Clusters,
  { row, offset, limit, ...filter }: Omit<JobSelection, 'keys'> & Paging & { row: string },
): Promise<MemberPage> {
  const [match] = await selected(clusters, { ...filter, keys: [row] });
  if (!match) return { total: 0, offset: 0, rows: [] };
  return pageOf(match.jobs.toSorted(troubleFirst), { offset, limit }, (job) => memberRow(match.cluster, job));
}

/** For an array, its most urgent task. */
export async function oneJob(clusters: Clusters, key: string): Promise<ListRow> {
  const [job] = (await memberPage(clusters, { row: key, offset: 0, limit: 1 })).rows;
  if (job) return job;
  throw new UserError('not-found', 'There is no such job of yours. Jobs are forgotten 30 days after their end.');
}

export async function selectionView(clusters: Clusters, runs: Runs, selection: JobSelection): Promise<SelectionView> {
  const matches = await selected(clusters, selection);
  const tallies = [...groupBy(matches, ({ cluster }) => cluster)].map(([cluster, own]) =>
    tallyOf(
      cluster,
      own.flatMap(({ jobs }) => jobs),
    ),
  );
  const forbidden: SelectionView['forbidden'] = {};
  for (const action of verbs) {
    const reasons = tallies
      .filter(({ counts }) => sumCounts(counts, reachedByVerb[action]) > 0)
      .map((tally) => tally.forbidden[action]);
    if (reasons.every(Boolean)) forbidden[action] = reasons[0];
  }
  const nameOf = (match: Match) => (match.jobs.length === 1 && match.jobs[0]?.name) || titleOf(runs, match);
  return {
    counts: countJobs(matches.map(({ jobs }) => jobs)),
    forbidden,
    names: firstFew(matches.map(nameOf), 5).map((name) => shortened(name, 100)),
  };
}
