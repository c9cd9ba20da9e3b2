/** What the API and the socket give out. Times are ISO 8601 in UTC, durations are seconds, and unknown is null. */
import { z } from 'zod';
import { awayView } from './away-views';
import { abilities, causes, runStates } from '../attempt/states';
import { remedies } from '../run/stall';
import { againStep } from './again-views';
import { axisSchema, plainAxis } from './axis-views';
import { usageView } from './cost-views';
import { cause, figures, metricValue, number, state, text } from './common-views';

export const attemptView = z.object({
  number: z.number(),
  version: number.describe('Of the run file and its uploads, from 1'),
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
  cores: number.describe('That its job was given'),
  coreSeconds: number.describe('Of a job that it shares, its own part'),
  cpuSeconds: number,
  phases: figures,
  metrics: z.record(z.string(), metricValue).describe('The latest value of each'),
});

export const chunkView = z.object({
  index: z.number(),
  at: z.record(z.string(), z.string()),
  state,
  cause,
  attempts: z.array(attemptView).describe('Oldest first'),
  step: z.string().optional().describe('Where the chunks of a run of steps were asked for'),
});

const linkedChunks = z.object({
  run: z.string().describe("The other step's id"),
  step: z.string(),
  counts: z.record(state, z.number()),
  total: z.number(),
  first: z
    .array(z.object({ index: z.number(), name: z.string(), state }))
    .describe('At most 8 of them, the most urgent first'),
});

export const chunkDetail = chunkView.extend({
  why: text.describe('The evidence for a failure, or why the chunk waits'),
  pending: z.enum(['kill', 'hold', 'resume']).nullable().describe('An action that the cluster has yet to confirm'),
  nextMemoryBytes: number.describe('What a resume with `raise` asks for'),
  nextTimeSeconds: number,
  variables: z.record(z.string(), z.string()),
  files: z.array(z.object({ name: z.string(), bytes: number, remote: z.string(), local: text, isOutput: z.boolean() })),
  inputs: z.array(linkedChunks).describe('What it waits for, in each earlier step'),
  usedBy: z.array(linkedChunks).describe('What uses it, in each later step'),
});

export const chunkPage = z.object({ total: z.number(), chunks: z.array(chunkView) });

const plainRun = z.object({
  id: z.string(),
  name: z.string(),
  source: z.string(),
  cluster: z.string(),
  folder: text.describe('On the cluster'),
  submitFolder: text.describe('Of a batch script or a list: where it counts as submitted from'),
  createdAt: z.string(),
  startedAt: z.string().describe('For an adopted run, when its first job was submitted. Otherwise `createdAt`'),
  state: z.enum(runStates),
  stale: text.describe('Why the states may be old'),
  notice: text.describe('What holds up submitting or fetching'),
  guarded: z.string().optional().describe('The chunks that are held because the first ones all failed, as in 1-4,7'),
  setupFailure: text.describe('Which line of `setup` failed in a chunk, whose command then ran all the same'),
  stall: z
    .object({ reason: z.string(), remedy: z.enum(remedies).nullable().describe('The flag of `resume` that mends it') })
    .nullable()
    .describe('Why the run cannot go on by itself. `notice` says the same in words'),
  watchedOnly: z.boolean().describe("Its folder is someone else's, so it cannot be killed, held or resumed"),
  can: z.array(z.enum(abilities)).describe('What can be done to it, besides collecting and removing it'),
  resumeWarning: text.describe('To be shown before a resume'),
  redoWarning: text.describe('To be shown before done chunks are run again'),
  warnings: z.array(z.string()).describe('What its run file may not have meant'),
  total: z.number(),
  shape: z.array(z.object({ name: z.string(), length: z.number() })),
  columns: z.array(z.string()).describe('Further coordinates, which vary with an axis of `shape`'),
  pictures: z.array(z.string()).describe('Its outputs that are PNG, JPEG or SVG files'),
  version: number.describe('Of the run file; null for an adopted run'),
  counts: z.record(state, z.number()),
  advice: z.array(z.string()),
  pending: z.number().describe('Chunks with a kill, hold or resume that the cluster has yet to confirm'),
  maxRunning: number,
  memoryBytes: number.describe("The memory that the run file asks for, or the most that an adopted run's jobs did"),
  peakBytes: number,
  meanSeconds: number.describe('Of a successful chunk, from its start to its end'),
  usage: usageView.describe('Over all attempts, and with its steps and merges'),
  timeLeft: z
    .object({
      seconds: z.number(),
      low: z.number(),
      high: z.number(),
      isPartial: z.literal(true).optional().describe('Some step has no figures yet, so it will take longer'),
    })
    .nullable(),
  collection: z.object({
    fetched: z.number(),
    merged: z.boolean(),
    bytes: z.number(),
    folder: text.describe('On this machine; null when the run declares no outputs, or only those with `mergeTo`'),
  }),
  series: z.object({
    curves: z.array(z.string()).describe('The metrics that some chunk has given more than once'),
    revision: z.number().describe('Grows whenever values arrive'),
  }),
  chunks: z.array(chunkView).optional(),
  step: z
    .object({
      name: z.string(),
      whole: z.string().describe('The id of the run that it is part of'),
      after: z.array(z.string()).describe('The steps whose chunks it uses'),
    })
    .optional()
    .describe('Of a step, or of a merge on the cluster'),
  awaits: z.object({ id: z.string(), name: z.string() }).optional().describe('The run that must be done first'),
});

const stepView = plainRun.extend({
  merge: plainRun.optional().describe('The job that carries out `mergeTo`, as a run of one chunk'),
});

export const runView = stepView.extend({
  away: awayView.optional().describe('Of a whole run that chunkwatch launched, while it is running'),
  steps: z.array(stepView).optional().describe('Of a run of steps, each after those that it waits for'),
});

export const gridView = z.object({
  sequence: z.number().describe('The last change that the cells include'),
  axes: z.array(axisSchema),
  namedBy: z.array(z.array(plainAxis)).optional().describe('For each axis, the further columns that name its rows'),
  cells: z.string().describe('Base64, a byte per chunk: the state in the low four bits, the cause in the high four'),
});

export const failureGroup = z.object({
  key: z.string().describe('Names the group, whichever chunks come and go'),
  cause: z.enum(causes),
  count: z.number(),
  chunks: z.string().describe('As ranges: 1-4,7'),
  shared: text.describe('What they have in common, such as one node or one value of an axis'),
  evidence: text,
  errorLine: text,
  exitCode: number,
  nextMemoryBytes: number.describe('What a resume with `raise` asks for, at most'),
  nextTimeSeconds: number,
  step: z.string().optional().describe('Among the failures of a run of steps'),
});

export const logView = z.object({
  text: z.string(),
  from: z.number().describe('The byte at which the text starts'),
  to: z.number().describe('The byte after its last'),
  size: number.describe('Of the whole log; null while there is none'),
  missing: z.string().optional().describe('Why there is none, where the job may have written one all the same'),
  isShared: z.boolean().optional().describe('Other jobs or tasks write to it too'),
});

export const scriptView = z.object({ job: text, command: text, schedulerOutput: text });

export const eventView = z.object({
  at: z.string(),
  type: z.string(),
  actor: z.enum(['you', 'chunkwatch']),
  text: z.string(),
  step: z.string().optional().describe('Among the events of a run of steps'),
});

export const actionResult = z.object({
  reached: z.number(),
  skipped: z.number(),
  note: z.string().optional().describe('Why some were skipped, or what to know about the rest'),
  byHand: z.string().optional().describe('The commands of `again`, to paste'),
  isUnsure: z
    .literal(true)
    .optional()
    .describe('A submit command gave no clear answer, and its job is being looked for'),
  again: z.array(againStep).optional().describe('What is submitted again only once its key is in `agreed`'),
  changes: z.array(z.string()).optional().describe('With `update`: what is different, a line each'),
  warnings: z
    .array(z.string())
    .optional()
    .describe('With `update`: what the run file may not mean. Of `done`: missing outputs'),
  added: z.number().optional().describe('With `update`: the new chunks'),
  outdated: z
    .array(z.object({ run: z.string().describe('The name of a step'), count: z.number() }))
    .optional()
    .describe('Further chunks that were done or under way, and run again since their inputs or values change'),
});

export const errorView = z.object({
  error: z.object({
    code: z.string(),
    message: z.string(),
    cluster: z.string().optional().describe('With needs-login'),
  }),
});

export type ErrorView = z.infer<typeof errorView>;
export type AttemptView = z.infer<typeof attemptView>;
export type ChunkView = z.infer<typeof chunkView>;
export type ChunkDetail = z.infer<typeof chunkDetail>;
export type ChunkPage = z.infer<typeof chunkPage>;
export type LinkedChunks = z.infer<typeof linkedChunks>;
export type StepView = z.infer<typeof stepView>;
export type RunView = z.infer<typeof runView>;
export type GridView = z.infer<typeof gridView>;
export type FailureGroup = z.infer<typeof failureGroup>;
export type LogView = z.infer<typeof logView>;
export type ScriptView = z.infer<typeof scriptView>;
export type ActionResult = z.infer<typeof actionResult>;
export type EventView = z.infer<typeof eventView>;
