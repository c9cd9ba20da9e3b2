import type { Metrics } from '../analysis/metrics';
import type { Ending, JobRef, JobState } from '../cluster/job';
import type { LogSigns } from './log-signs';
import type { JobArray } from '../run/job-array';
import type { Cause, ChunkState, Rest } from './states';

/** A path on the run's cluster, or on this machine. */
export interface Place {
  path: string;
  isHere: boolean;
}

export interface OutputFile {
  name: string;
  bytes: number;
  /** POSIX cksum, as the job computed it. Other tools record none. */
  checksum: number | null;
  /** In an adopted run. */
  place?: Place;
  /** Tells it from a later file of the same name and size, where there is no checksum. */
  changedAt?: number;
}

/** What a job wrote about its attempt. After a requeue, this is its latest entry. */
export interface Report {
  /** chunkwatch took the claim first, so no job will ever run this attempt. */
  revoked: boolean;
  jobId: string | null;
  /** Lines are only ever added, so a report with as many is the same. */
  lines: number;
  /** How many times the job has begun. */
  entries: number;
  node: string | null;
  startedAt: number | null;
  endedAt: number | null;
  exitCode: number | null;
  /** The signal with which the job was told to stop. */
  signal: string | null;
  /** The kernel killed one of its processes for memory. */
  oomKilled: boolean;
  /** That process may have been a neighbour's instead. */
  isOomInDoubt?: true;
  /** Its job was signalled, after such a kill that was another chunk's. */
  wasSpared?: true;
  /** Its job ended it alone, as chunkwatch had asked. */
  stopped?: true;
  /** A signal ended it, and its job went on. */
  outlived?: true;
  /** It was told that its soft time limit had passed. */
  warned: boolean;
  /** It exited with 0 after that warning, in a run whose chunks are continued. It may only have saved its work. */
  paused: boolean;
  /** The login profile ended the shell, so that neither `setup` nor the command ran. */
  endedInProfile: boolean;
  /** It has ended, and nothing shows that its command began. */
  neverBegan: boolean;
  /** The first line of `setup`, or of `setupOnce`, that failed. The command runs all the same. */
  setupFailure: { isOnce?: true; line: number; text: string; exitCode: number } | null;
  /** What a merge has to say of its result. */
  remarks?: string[];
  /** The user has declared it done. */
  marked: boolean;
  mentionsMemory: boolean;
  peakBytes: number | null;
  /** Of the processes that its command waited for. A report that an earlier version stored lacks it. */
  cpuSeconds?: number | null;
  /** Seconds in each finished phase. */
  phases: Record<string, number>;
  /** The last value of each name in its $CHUNK_METRICS, once it has ended. */
  metrics: Metrics;
  lastPhase: string | null;
  outputs: OutputFile[];
  missingOutputs: string[];
}

/** What can be read about an attempt besides its report. */
export interface Traces {
  log: LogSigns;
  /** What the scheduler wrote into the job's own output. */
  notice: Ending | null;
  /** The last time at which the job showed that it was alive. */
  aliveAt: number | null;
  logBytes: number;
}

/** For a job that has no wrapper of ours. */
export const onlyLog = (log: LogSigns): Traces => ({ log, notice: null, aliveAt: null, logBytes: 0 });

export interface Outcome {
  state: ChunkState;
  cause: Cause | null;
  evidence: string | null;
}

/** A stored intent to end an attempt's job. */
export interface Stop {
  outcome: Outcome;
  /** It lapses if the job has begun, and otherwise waits for the claim to be revoked. */
  ifUnstarted: boolean;
  /** `again`: the scheduler took the order, yet still listed the job afterwards. */
  cancel: 'due' | 'sent' | 'again';
  /** When its job was asked to end this chunk, and to spare those beside it. */
  askedAt?: number;
}

/** What is remembered between looks, until the attempt is settled. Its times are on this machine's steady clock. */
export interface Watch {
  report: Report | null;
  traces: Traces | null;
  /** When the report's latest entry was first seen. */
  enteredAt: number | null;
  /** Entries up to this one are void: the scheduler requeued the job after them. */
  requeuedAfter: number;
  listed: { state: JobState; reason: string | null } | null;
  /** Since when the scheduler has called it running, while it has not reported. */
  mutedSince: number | null;
  /** Its job has begun another chunk of its group. */
  groupBegan: boolean;
  /** Its folder was written anew before it had reported, so it may have begun although its claim could be revoked. */
  claimMayBeLost?: true;
  /** The most memory that the scheduler saw it use, where that leaves out the page cache. */
  usedBytes: number | null;
  /** Listings in a row without the job alive. */
  absences: number;
  /** Since when it has been absent with no sign of life. */
  quietSince: number | null;
  ending: Ending | null;
  /** Accounting has answered for this job, or is known not to. */
  accounted: boolean;
  stop: Stop | null;
  /** A stored intent to release or continue a job that the scheduler holds. */
  release: boolean;
  /** What is wanted of the chunk once this attempt is settled, unless it gives a result that counts. */
  next: Rest | null;
}

/** The job of an attempt that something else launched, and where its files are. */
export interface JobInfo {
  /** Differs from one try of a chunk to the next. */
  key: string;
  job: (JobRef & { name: string | null }) | null;
  /** On the cluster. With no `log`, the scheduler may name one. */
  log: string | null;
  /** In a shared log, the lines that hold these begin and end the attempt's own part. */
  logMarks?: [start: string, end: string];
  script: string | null;
  memoryBytes: number | null;
  timeSeconds: number | null;
}

interface AnyAttempt extends Outcome {
  chunk: number;
  /** From 1, with no gaps. */
  number: number;
  errorLine: string | null;
  node: string | null;
  submittedAt: number | null;
  startedAt: number | null;
  endedAt: number | null;
  exitCode: number | null;
  peakBytes: number | null;
  /** As its report has it. The meter has the figure that counts. */
  cpuSeconds: number | null;
  phases: Record<string, number>;
  metrics: Metrics;
  outputs: OutputFile[];
  fetched: boolean;
  /** A success of it does not count: its chunk was run again or skipped, or its inputs or values have changed. */
  redone: boolean;
}

export interface LaunchedAttempt extends AnyAttempt {
  kind: 'launched';
  array: number;
  task: number;
  /** In a later step: a digest of the attempts whose outputs it was given. */
  inputs: number | null;
  /** Null once the attempt is settled: its job is surely gone, and its outcome is final. */
  watch: Watch | null;
}

export interface AdoptedAttempt extends AnyAttempt {
  kind: 'adopted';
  info: JobInfo;
}

export type Attempt = LaunchedAttempt | AdoptedAttempt;

/** Launched, and not settled yet. */
export type LiveAttempt = LaunchedAttempt & { watch: Watch };

/** The same for the attempts that share a job. */
export const jobKey = ({ array, task }: LaunchedAttempt) => `${array} ${task}`;

/** Attempts are never changed in place, so a hundred thousand that wait can all have these. */
export const unmeasured: Pick<Attempt, 'phases' | 'metrics' | 'outputs'> = { phases: {}, metrics: {}, outputs: [] };

export const blankAttempt = (): LaunchedAttempt => ({
  kind: 'launched',
  chunk: 0,
  number: 0,
  array: 0,
  task: 0,
  inputs: null,
  state: 'waiting',
  cause: null,
  evidence: null,
  errorLine: null,
  node: null,
  submittedAt: null,
  startedAt: null,
  endedAt: null,
  exitCode: null,
  peakBytes: null,
  cpuSeconds: null,
  phases: unmeasured.phases,
  metrics: unmeasured.metrics,
  outputs: unmeasured.outputs,
  fetched: false,
  redone: false,
  watch: null,
});

export const newAdoptedAttempt = (chunk: number, number: number, info: JobInfo): AdoptedAttempt => ({
  kind: 'adopted',
  chunk,
  number,
  info,
  ...outcome('waiting'),
  ...unmeasured,
  errorLine: null,
  node: null,
  submittedAt: null,
  startedAt: null,
  endedAt: null,
  exitCode: null,
  peakBytes: null,
  cpuSeconds: null,
  fetched: false,
  redone: false,
});

export const blankWatch = (): Watch => ({
  report: null,
  traces: null,
  enteredAt: null,
  requeuedAfter: 0,
  listed: null,
  mutedSince: null,
  groupBegan: false,
  usedBytes: null,
  absences: 0,
  quietSince: null,
  ending: null,
  accounted: false,
  stop: null,
  release: false,
  next: null,
});

export function newAttempt(chunk: number, number: number, array: Pick<JobArray, 'number'>, task: number): LiveAttempt {
  return Object.assign(blankAttempt(), { chunk, number, array: array.number, task, watch: blankWatch() });
}

export function isLive(attempt: Attempt): attempt is LiveAttempt {
  return attempt.kind === 'launched' && attempt.watch !== null;
}

export const isResult = (attempt: Attempt | undefined): attempt is Attempt & { state: 'done' } =>
  attempt?.state === 'done' && !attempt.redone;

export const isLaunched = (attempt: Attempt): attempt is LaunchedAttempt => attempt.kind === 'launched';
export const isAdopted = (attempt: Attempt): attempt is AdoptedAttempt => attempt.kind === 'adopted';

export function watching(attempt: LiveAttempt, change: Partial<Watch>): LiveAttempt {
  return { ...attempt, watch: { ...attempt.watch, ...change } };
}

export const outcome = (state: ChunkState, evidence: string | null = null): Outcome => ({
  state,
  cause: null,
  evidence,
});

export function hasEnded(state: ChunkState): boolean {
  return state === 'done' || state === 'failed' || state === 'killed';
}

/** Taken back before it ran: it leaves no trace in the chunk's history. */
export function isWithdrawn(attempt: Attempt): boolean {
  return attempt.kind === 'launched' && attempt.watch === null && !hasEnded(attempt.state);
}

export function secondsRun(attempt: Attempt): number | null {
  if (attempt.startedAt === null || attempt.endedAt === null) return null;
  return Math.max(0, attempt.endedAt - attempt.startedAt) / 1000;
}
