import { setImmediate as breathe } from 'node:timers/promises';
import { readPart } from '../../hosts/read-part';
import type { JobChoice, JobDetail, JobRow, JobView } from '../../model/api/cluster-views';
import { UserError } from '../../model/errors';
import { jobLabel, readLabel } from '../../model/cluster/job';
import { isInQueue, type KnownJob, outcomeOfJob } from '../../model/cluster/known-job';
import { groupBy } from '../../model/lists';
import { type ChunkState, mostUrgent, noCounts, reachedByVerb, verbs } from '../../model/attempt/states';
import { iso } from '../../model/units';
import type { Cluster } from '../clusters/cluster';
import { whyForbidden } from '../jobs/job-actions';

const maxRows = 2000;

export function jobView(cluster: Cluster, job: KnownJob): JobView {
  const { state, cause, evidence, errorLine = null } = outcomeOfJob(job);
  const { name, queue, node, memoryBytes, peakBytes } = job;
  return {
    cluster: cluster.config.name,
    id: jobLabel(job),
    name,
    state,
    cause,
    reason: evidence,
    errorLine,
    run: cluster.board.launcherOf(name),
    earlierIds: job.earlierIds,
    nextId: job.nextId,
    queue,
    node,
    memoryBytes,
    peakBytes,
    exitCode: job.ending?.exitCode ?? null,
    submittedAt: iso(job.submittedAt),
    startedAt: iso(job.startedAt),
    endedAt: iso(job.endedAt),
  };
}

/** The newest first. A large run leaves a job for each chunk, so the server goes on answering meanwhile. */
export async function jobViews(cluster: Cluster): Promise<JobView[]> {
  const all: { number: number; task: number; view: JobView }[] = [];
  for (const jobs of cluster.board.store.feed.stored()) {
    if (all.length > 0) await breathe();
    for (const job of jobs)
      all.push({ number: Number.parseInt(job.id, 10) || 0, task: job.task ?? -1, view: jobView(cluster, job) });
  }
  return all.sort((a, b) => b.number - a.number || a.task - b.task).map(({ view }) => view);
}

/** `samples` are one job for each state. `isWhole`: they stand for their whole arrays. */
export function forbiddenFor(
  { connection, board }: Cluster,
  samples: readonly { state: ChunkState; job: KnownJob }[],
  isWhole: boolean,
): JobRow['forbidden'] {
  const scheduler = connection.openScheduler;
  const forbidden: JobRow['forbidden'] = {};
  for (const action of verbs) {
    const applying = samples.filter(({ state }) => reachedByVerb[action].includes(state));
    const reasons = applying.map(({ job }) => scheduler && whyForbidden(scheduler, board, action, job, isWhole));
    if (reasons.every(Boolean)) forbidden[action] = reasons[0] ?? undefined;
  }
  return forbidden;
}

/** An array is one row. */
export function jobRows(cluster: Cluster): JobRow[] {
  const groups = groupBy(cluster.board.store.tallies(maxRows), ({ job }) => `${job.id} ${job.name}`);
  return [...groups.values()].flatMap((tallies) => {
    const counts = { ...noCounts(), ...Object.fromEntries(tallies.map(({ state, count }) => [state, count])) };
    const job = tallies.find(({ state }) => state === mostUrgent(counts))?.job;
    const forbidden = forbiddenFor(cluster, tallies, true);
    return job ? { ...jobView(cluster, job), id: job.id, task: job.task, counts, forbidden } : [];
  });
}

const noSuchJob = (label: string) =>
  new UserError('not-found', `There is no job ${label} of that name. "chunkwatch jobs" lists them.`);

/** The one task that the id names, or all of an array's. */
export function chosenJobs({ board }: Cluster, { id: label, name }: JobChoice): KnownJob[] {
  const { id, task } = readLabel(label);
  const named = (one: string) => board.store.withId(one).filter((job) => job.name === name);
  // A PBS array on a server with no name has the id `13[]`.
  const jobs = task === null ? named(id) : [...named(id), ...named(`${id}[]`)].filter((job) => job.task === task);
  if (jobs.length === 0) throw noSuchJob(label);
  return jobs;
}

export function chosenJob(cluster: Cluster, choice: JobChoice): KnownJob {
  const [job] = chosenJobs(cluster, choice);
  if (!job) throw noSuchJob(choice.id);
  return job;
}

export async function jobDetail(cluster: Cluster, choice: JobChoice): Promise<JobDetail> {
  const job = chosenJob(cluster, choice);
  const waits = isInQueue(job) && job.startedAt === null && !job.reason;
  const reason = waits
    ? (await (await cluster.connection.scheduler()).inspect(job)).reason
    : outcomeOfJob(job).evidence;
  const paths = await cluster.board.logsOf(job);
  return {
    reason,
    logs: await Promise.all(paths.map(async (path) => ({ path, ...(await readPart(cluster.host, path)) }))),
  };
}
