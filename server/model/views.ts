/** What the API and the socket give out. Times are ISO 8601 in UTC, durations are seconds, and unknown is null. */
import { z } from 'zod';
import { causes, chunkStates, runStates } from './states';

export const state = z.enum(chunkStates);
export const cause = z.enum(causes).nullable();
export const text = z.string().nullable();
export const number = z.number().nullable();
const figures = z.record(z.string(), z.number());

const axisSchema = z.discriminatedUnion('kind', [
  z.object({ kind: z.literal('values'), name: z.string(), values: z.array(z.string()) }),
  z.object({ kind: z.literal('count'), name: z.string(), count: z.number() }),
  z.object({ kind: z.literal('parts'), name: z.string(), size: z.number(), parts: z.number() }),
]);

export const attemptView = z.object({
  number: z.number(),
  state,
  jobId: text,
  node: text,
  submittedAt: text,
  startedAt: text,
  endedAt: text,
  cause,
  evidence: text.describe('Why it ended as it did, or why it waits'),
  errorLine: text.describe('The line of the log that most likely explains a failure'),
  provisional: z.boolean().describe('It has ended, and the scheduler has yet to confirm how'),
  exitCode: number,
  memoryBytes: number.describe('The memory asked for'),
  timeSeconds: number.describe('The time asked for'),
  peakBytes: number,
  phases: figures,
  metrics: figures,
});

export const chunkView = z.object({
  index: z.number(),
  at: z.record(z.string(), z.string()),
  state,
  cause,
  attempts: z.array(attemptView).describe('Oldest first'),
});

export const chunkDetail = chunkView.extend({
  why: text.describe('The evidence for a failure, or why the chunk waits'),
  pending: z.enum(['kill', 'hold', 'resume']).nullable().describe('An action that the cluster has yet to confirm'),
  variables: z.record(z.string(), z.string()),
  files: z.array(z.object({ name: z.string(), bytes: number, remote: z.string(), local: text })),
});

export const chunkPage = z.object({ total: z.number(), chunks: z.array(chunkView) });

export const runView = z.object({
  id: z.string(),
  name: z.string(),
  source: z.string(),
  cluster: z.string(),
  folder: text.describe('On the cluster'),
  createdAt: z.string(),
  state: z.enum(runStates),
  stale: text.describe('Why the states may be old'),
  notice: text.describe('What holds up submitting or fetching'),
  total: z.number(),
  shape: z.array(z.object({ name: z.string(), length: z.number() })),
  counts: z.record(state, z.number()),
  pending: z.number().describe('Chunks with a kill, hold or resume that the cluster has yet to confirm'),
  maxRunning: number,
  memoryBytes: number.describe('The memory that the run file asks for'),
  peakBytes: number,
  meanSeconds: number.describe('Of a successful chunk, from its start to its end'),
  timeLeft: z.object({ seconds: z.number(), low: z.number(), high: z.number() }).nullable(),
  collection: z.object({
    fetched: z.number(),
    merged: z.boolean(),
    bytes: z.number(),
    folder: text.describe('On this machine; null when the run declares no outputs'),
  }),
  chunks: z.array(chunkView).optional(),
});

export const gridView = z.object({
  sequence: z.number().describe('The last change that the cells include'),
  axes: z.array(axisSchema),
  cells: z.string().describe('Base64, a byte per chunk: the state in the low four bits, the cause in the high four'),
});

export const failureGroup = z.object({
  cause: z.enum(causes),
  count: z.number(),
  chunks: z.string().describe('As ranges: 1-4,7'),
  evidence: text,
  errorLine: text,
  exitCode: number,
  nextMemoryBytes: number.describe('What a resume with `raise` asks for, at most'),
  nextTimeSeconds: number,
});

const summary = z.object({
  count: z.number(),
  min: z.number(),
  mean: z.number(),
  median: z.number(),
  p95: z.number(),
  max: z.number(),
});

export const profileView = z.object({
  phases: z.record(z.string(), summary),
  metrics: z.record(z.string(), summary),
  totals: z.object({
    total: number,
    setup: number,
    upload: number,
    chunks: number,
    transferBack: number,
    merge: number,
  }),
  advice: z.array(z.string()),
});

export const timingView = z.object({
  phases: z.array(z.string()).describe('In the order in which chunks go through them'),
  bars: z
    .array(z.object({ from: z.number(), to: z.number(), seconds: figures }))
    .describe('One per successful chunk; in a large run, the means of chunks `from` to `to`'),
});

export const logView = z.object({
  text: z.string(),
  from: z.number().describe('The byte at which the text starts'),
  to: z.number().describe('The byte after its last'),
  size: number.describe('Of the whole log; null while there is none'),
});

export const scriptView = z.object({ job: text, command: text, schedulerOutput: text });

export const actionRequest = z.strictObject({
  only: z.string().optional().describe('Chunks, as in 1-4,7; all by default'),
});

export const resumeRequest = actionRequest.extend({
  memory: z.string().optional().describe('As in 8G'),
  time: z.string().optional().describe('As in 2h'),
  raise: z.boolean().optional().describe('Double the memory or time of the chunks that ran out of it'),
});

export const actionResult = z.object({
  reached: z.number(),
  skipped: z.number(),
  note: z.string().optional().describe('Why some were skipped, or what to know about the rest'),
  byHand: z.string().optional().describe('The jobs or tasks that only the user can submit again, as a list to copy'),
});

export const errorView = z.object({
  error: z.object({
    code: z.string(),
    message: z.string(),
    cluster: z.string().optional().describe('With needs-login'),
  }),
});

export type Axis = z.infer<typeof axisSchema>;
export type ErrorView = z.infer<typeof errorView>;
export type AttemptView = z.infer<typeof attemptView>;
export type ChunkView = z.infer<typeof chunkView>;
export type ChunkDetail = z.infer<typeof chunkDetail>;
export type ChunkPage = z.infer<typeof chunkPage>;
export type RunView = z.infer<typeof runView>;
export type GridView = z.infer<typeof gridView>;
export type FailureGroup = z.infer<typeof failureGroup>;
export type Summary = z.infer<typeof summary>;
export type ProfileView = z.infer<typeof profileView>;
export type TimingView = z.infer<typeof timingView>;
export type LogView = z.infer<typeof logView>;
export type ScriptView = z.infer<typeof scriptView>;
export type ResumeRequest = z.infer<typeof resumeRequest>;
export type ActionResult = z.infer<typeof actionResult>;
