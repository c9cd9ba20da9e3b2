/**
 * Slurm's states of a live job, and its reasons for waiting: from `job_state_string` in slurm_protocol_defs.c, and from
 * job_state_reason.c, of 26.05. Releases back to 20.11 have fewer.
 */
import { isPending, type JobState, waitsFor } from '../../model/cluster/job';

export const liveStates: Record<string, JobState | undefined> = {
  PENDING: 'queued',
  CONFIGURING: 'queued',
  EXPEDITING: 'queued',
  REQUEUED: 'queued',
  REQUEUE_FED: 'queued',
  REQUEUE_HOLD: 'held',
  RESV_DEL_HOLD: 'held',
  SPECIAL_EXIT: 'held',
  RUNNING: 'running',
  COMPLETING: 'running',
  SIGNALING: 'running',
  STAGE_OUT: 'running',
  RESIZING: 'running',
  SUSPENDED: 'suspended',
  STOPPED: 'suspended',
};

/** The first that matches counts. A job with any other reason is queued. */
const reasons: [RegExp, JobState, string][] = [
  [/^Resources$/, 'queued', 'It waits for free nodes'],
  [/^Priority$/, 'queued', 'Other jobs are ahead of it'],
  [/^Dependency$/, 'queued', 'It waits for another job'],
  [/^JobArrayTaskLimit$/, 'queued', 'Its array is running as many jobs as it may'],
  [/^JobHeldUser$/, 'held', 'It was held by its owner'],
  [/^JobHeldAdmin$/, 'held', 'It was held by an administrator'],
  [/^JobHoldMaxRequeue$/, 'held', 'It was requeued too often'],
  [/requeued held$/, 'held', 'Its start went wrong'],
  [/^DependencyNeverSatisfied$/, 'blocked', 'It depends on a job that did not end as it should'],
  [/^PartitionTimeLimit$/, 'blocked', 'It asks for more time than its partition allows'],
  [/^PartitionNodeLimit$/, 'blocked', 'It asks for a number of nodes that its partition does not allow, or has not up'],
  // A new job has this for any limit of its partition, until a scheduling pass says which.
  [/^PartitionConfig$/, 'blocked', 'It asks for more time, cores or other resources than its partition offers'],
  [/^BadConstraints$/, 'blocked', 'It asks for what no node of its partition has'],
  [/^MaxMemPerLimit$/, 'blocked', 'It asks for more memory than its partition allows'],
  [/^(?:AccountNotAllowed|QOSNotAllowed|InvalidQOS)$/, 'blocked', 'Its account or QOS may not use its partition'],
  [/^Reservation(?:Deleted|Invalid)$/, 'blocked', 'Its reservation is gone, or is not for it'],
  [/^(?:QOS|Assoc)Max\w+Per(?:Job|Node)(?:Limit)?$/, 'blocked', 'It asks for more than one job may have'],
  [/^QOSMin/, 'blocked', 'It asks for less than its QOS demands'],
];

export function stateOf(word: string, reason = 'None', dependency = ''): { state: JobState; reason: string | null } {
  const state = liveStates[word];
  if (!state) return { state: 'unknown', reason: `Slurm's state: ${word}.` };
  if (!isPending(state) || reason === 'None') return { state, reason: null };
  // As in `afterok:12_*(unfulfilled),afterany:13+5(unfulfilled)`.
  const awaited = [...dependency.matchAll(/:(\d+(?:_\d+)?)/g)].map(([, id = '']) => id);
  if (reason === 'Dependency' && awaited.length > 0) return { state, reason: waitsFor(awaited) };
  const [, meant = state, words] = reasons.find(([pattern]) => pattern.test(reason)) ?? [];
  return {
    state: word === 'PENDING' ? meant : state,
    reason: words ? `${words} (${reason}).` : `Slurm's reason: ${reason}.`,
  };
}
