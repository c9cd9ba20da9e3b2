import { readPart } from '../../hosts/read-part';
import type { JobChoice, JobDetail, JobRow, JobView } from '../../model/api/cluster-views';
import { UserError } from '../../model/errors';
import { jobLabel, readLabel } from '../../model/cluster/job';
import { isInQueue, type KnownJob, outcomeOfJob } from '../../model/cluster/known-job';
import { groupBy } from '../../model/lists';
import { actions, mostUrgent, noCounts, reachedBy } from '../../model/attempt/states';
import { iso } from '../../model/units';
import type { Cluster } from '../clusters/cluster';
import { whyForbidden } from '../jobs/job-actions';

const maxRows = 2000;

function jobView(cluster: Cluster, job: KnownJob): JobView {
  const { state, cause, evidence } = outcomeOfJob(job);
  const { name, queue, node, memoryBytes, peakBytes } = job;
  return {
    cluster: cluster.config.name,
    id: jobLabel(job),
    name,
    state,
    cause,
    reason: evidence,
    run: cluster.board.launcherOf(name),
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

export const jobViews = (cluster: Cluster) => cluster.board.store.all().map((job) => jobView(cluster, job));

/** An array is one row. */
export function jobRows(cluster: Cluster): JobRow[] {
  const scheduler = cluster.connection.openScheduler;
  const groups = groupBy(cluster.board.store.tallies(maxRows), ({ job }) => `${job.id} ${job.name}`);
  return [...groups.values()].flatMap((tallies) => {
    const counts = { ...noCounts(), ...Object.fromEntries(tallies.map(({ state, count }) => [state, count])) };
    const job = tallies.find(({ state }) => state === mostUrgent(counts))?.job;
    const forbidden: JobRow['forbidden'] = {};
    for (const action of actions) {
      const applying = tallies.filter(({ state }) => reachedBy[action].includes(state));
      const reasons = applying.map(
        (tally) => scheduler && whyForbidden(scheduler, cluster.board, action, tally.job, true),
      );
      if (reasons.every(Boolean)) forbidden[action] = reasons[0] ?? undefined;
    }
    return job ? { ...jobView(cluster, job), id: job.id, task: job.task, counts, forbidden } : [];
  });
}

/** The one task that the id names, or all of an array's. */
export function chosenJobs({ board }: Cluster, { id: label, name }: JobChoice): KnownJob[] {
  const { id, task } = readLabel(label);
  const named = (one: string) => board.store.withId(one).filter((job) => job.name === name);
  // A PBS array on a server with no name has the id `13[]`.
  const jobs = task === null ? named(id) : [...named(id), ...named(`${id}[]`)].filter((job) => job.task === task);
  if (jobs.length === 0)
    throw new UserError('not-found', `There is no job ${label} of that name. "chunkwatch jobs" lists them.`);
  return jobs;
}

export async function jobDetail(cluster: Cluster, choice: JobChoice): Promise<JobDetail> {
  const [job] = chosenJobs(cluster, choice);
  if (!job) return { reason: null, logs: [] };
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
