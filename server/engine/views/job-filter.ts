/** Which jobs a filter or a selection means. The page shows what this gives, and its actions reach the same. */
import { jobKey } from '../../model/api/job-key';
import type { JobFilter, JobSelection, JobsMeant } from '../../model/api/job-page';
import { jobLabel } from '../../model/cluster/job';
import type { KnownJob } from '../../model/cluster/known-job';
import { UserError } from '../../model/errors';
import { groupBy } from '../../model/lists';
import type { Cluster } from '../clusters/cluster';
import type { Clusters } from '../clusters/registry';
import { JobList, type ListedJob, type Row } from '../jobs/job-list';
import { chosenJobs } from './jobs';

/** A row, with those of its jobs that are meant. */
export interface Match {
  cluster: Cluster;
  row: Row;
  jobs: ListedJob[];
}

/** Made when a page first asks, so that nobody else pays for it. */
const lists = new WeakMap<Cluster, JobList>();

function listOf(cluster: Cluster): JobList {
  const { board } = cluster;
  const list = lists.get(cluster) ?? new JobList(board.store.feed, (name) => board.launcherOf(name));
  lists.set(cluster, list);
  return list;
}

export function rowKey({ cluster, row: { kind, title, submissions } }: Pick<Match, 'cluster' | 'row'>): string {
  const id = kind === 'job' || kind === 'array' ? (submissions[0]?.id ?? '') : kind;
  return jobKey({ cluster: cluster.config.name, id, name: title });
}

/** A task is also found by the ids of its earlier tries. */
const labelsOf = ({ id, task, earlierIds = [] }: ListedJob) =>
  [id, ...earlierIds].map((one) => jobLabel({ id: one, task }));

const memberKeys = ({ config }: Cluster, job: ListedJob) =>
  labelsOf(job).map((id) => jobKey({ cluster: config.name, id, name: job.name }));

function searchFor(search: string): (job: ListedJob) => boolean {
  const words = search.toLowerCase().match(/[^\s*]+/g);
  if (!words) return () => true;
  return (job) => {
    const text = [...labelsOf(job), job.name, job.queue, job.node, job.errorLine].join(' ').toLowerCase();
    return words.every((word) => text.includes(word));
  };
}

/** Rows that are left with no job are dropped. */
export function narrowed(matches: readonly Match[], keeps: (job: ListedJob, match: Match) => boolean): Match[] {
  return matches
    .map((match) => ({ ...match, jobs: match.jobs.filter((job) => keeps(job, match)) }))
    .filter(({ jobs }) => jobs.length > 0);
}

export async function filtered(clusters: Clusters, { cluster: name, state, search = '' }: JobFilter): Promise<Match[]> {
  const isFound = searchFor(search);
  const matches: Match[] = [];
  for (const cluster of clusters.all().filter(({ config }) => !name || config.name === name)) {
    for (const row of await listOf(cluster).rows()) {
      const jobs: ListedJob[] = [];
      for (const { tasks } of row.submissions) {
        for (const job of tasks.values()) if ((!state || job.state === state) && isFound(job)) jobs.push(job);
      }
      if (jobs.length > 0) matches.push({ cluster, row, jobs });
    }
  }
  return matches;
}

export async function selected(clusters: Clusters, { keys, failure, ...filter }: JobSelection): Promise<Match[]> {
  const matches = await filtered(clusters, filter);
  const wanted = new Set(keys === 'all' ? [] : keys);
  const whole = new Set(matches.filter((match) => keys === 'all' || wanted.has(rowKey(match))));
  const hasMembers = whole.size < wanted.size;
  return narrowed(
    hasMembers ? matches : [...whole],
    (job, match) =>
      (!failure || job.failure === failure) &&
      (whole.has(match) || memberKeys(match.cluster, job).some((key) => wanted.has(key))),
  );
}

/** For an action, by cluster. */
export async function jobsMeant(
  clusters: Clusters,
  meant: JobsMeant,
): Promise<{ cluster: Cluster; jobs: KnownJob[] }[]> {
  if (Array.isArray(meant)) {
    return [...groupBy(meant, ({ cluster }) => clusters.find(cluster))].map(([cluster, choices]) => ({
      cluster,
      jobs: choices.flatMap((choice) => chosenJobs(cluster, choice)),
    }));
  }
  const matches = await selected(clusters, meant);
  if (matches.length === 0)
    throw new UserError('not-found', 'No job matches this choice any more. Look at the list, and choose again.');
  return [...groupBy(matches, ({ cluster }) => cluster)].map(([cluster, own]) => ({
    cluster,
    jobs: own.flatMap(({ jobs }) => jobs).flatMap((job) => cluster.board.store.get(job) ?? []),
  }));
}
