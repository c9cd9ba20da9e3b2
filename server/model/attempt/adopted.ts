/** The state of a chunk that another tool launched, from that tool's files and the scheduler's word. */
import { type KnownJob, outcomeOfJob } from '../cluster/known-job';
import { oneLine } from '../text';
import { type Attempt, type JobInfo, type Outcome, outcome } from './attempt';
import { type Evidence, errorLineOf, judge } from './judge';

export type Measurements = Pick<
  Attempt,
  'node' | 'submittedAt' | 'startedAt' | 'endedAt' | 'exitCode' | 'peakBytes' | 'phases' | 'metrics' | 'outputs'
>;

/** What a source knows of a chunk's latest attempt. */
export interface ChunkEvidence extends Omit<Evidence, 'ending' | 'silence'> {
  /** Null when it has had none. */
  info: JobInfo | null;
  measured?: Partial<Measurements>;
  job?: KnownJob;
  /** Where the tool knows better than the scheduler how far it has got. */
  stage?: 'waiting' | 'held' | 'queued' | 'running';
  /** When the tool submitted it, on the cluster's clock. */
  sentAt?: number;
  /** It has written something since the last listing. */
  hasBegun?: boolean;
}

/** The times are on the cluster's clock. */
export interface Circumstances {
  now: number;
  listedAt: number;
  fileLatencyMs: number;
  /** Someone else's jobs are in no listing. */
  isForeign: boolean;
  isFolderGone?: boolean;
}

export type ChunkVerdict = Outcome & Pick<Attempt, 'errorLine'>;

// A tool notes the time of a submission a little before the scheduler has it.
const submittingMs = 5000;

function outcomeOf(evidence: ChunkEvidence, circumstances: Circumstances): Outcome {
  const { job, stage, report, crash, sentAt = 0 } = evidence;
  const { now, listedAt, fileLatencyMs, isForeign, isFolderGone } = circumstances;
  const silence = { neverRan: false, isFolderGone };
  // With no scheduler to ask, a job that was told to stop is taken to have stopped.
  const verdict = judge(report?.signal ? { ...evidence, silence } : evidence);
  if (verdict) return verdict;
  if (stage) return outcome(stage);
  if (job) {
    const isOverdue = isFolderGone === true || now - (job.endedAt ?? 0) >= fileLatencyMs;
    return outcomeOfJob(job, { ...evidence, silence: isOverdue ? silence : undefined });
  }
  if (isForeign && !crash && !isFolderGone)
    return outcome('running', "It was submitted and has no result yet. Other users' jobs are not listed.");
  if (!isForeign && sentAt > listedAt - submittingMs) return outcome('queued', 'It was submitted since the last poll.');
  return judge({ ...evidence, silence });
}

export function reconcileAdopted(evidence: ChunkEvidence, circumstances: Circumstances): ChunkVerdict {
  const seen = outcomeOf(evidence, circumstances);
  const result = seen.state === 'queued' && evidence.hasBegun && !evidence.stage ? outcome('running') : seen;
  const message = evidence.result?.message;
  return { ...result, errorLine: message ? oneLine(message).slice(0, 300) : errorLineOf(result, evidence.traces) };
}
