/** What the API gives out about clusters and their jobs. */
import { z } from 'zod';
import { verbs } from '../attempt/states';
import { cause, number, state, text } from './common-views';
import { logView } from './views';

const promptView = z.object({
  id: z.number(),
  kind: z
    .enum(['secret', 'text', 'host-key', 'notice'])
    .describe('A host key is approved with "yes"; a notice needs no answer'),
  text: z.string(),
});

const everySeconds = number.describe('Between two timer jobs; null has none');

export const relaySetting = z.strictObject({
  enabled: z.boolean(),
  every: z.string().trim().min(1).max(60).optional().describe('As in 30m, or never. Without it, that stays as it is'),
});

export const relayView = z.object({ enabled: z.boolean(), everySeconds });

export const clusterView = z.object({
  name: z.string(),
  ssh: text,
  transport: z.enum(['ssh2', 'openssh']).nullable(),
  scheduler: text,
  version: text,
  connection: z.enum(['idle', 'connecting', 'connected', 'needs-login', 'unreachable']),
  problem: text,
  prompt: promptView.nullable().describe('What the login is asking'),
  polledAt: text,
  pollSeconds: number.describe('How long the last poll took'),
  callsPerHour: z.number().describe('Calls to the scheduler in the last hour'),
  slots: z.object({ free: z.number(), total: z.number() }).nullable(),
  isPrivate: z.boolean().describe("Its scheduler is chunkwatch's own, on this machine"),
  relay: z.object({ everySeconds }).nullable().describe('Null while it is off'),
});

export const finding = z.object({
  check: z.enum(['login', 'scheduler', 'accounting', 'work folder', 'clock', 'node', 'relay']),
  result: z.enum(['ok', 'warning', 'failed']),
  message: z.string(),
});

const jobFinding = finding.extend({
  check: z.enum([
    'job',
    'work folder',
    'profile',
    'file latency',
    'clock',
    'memory limit',
    'memory accounting',
    'submitting',
  ]),
  setting: text.describe("A line for the cluster's entry in config.yaml. Words in capitals are to be filled in"),
});

export const jobCheckView = z.object({
  cluster: z.string(),
  state: z.enum(['waiting', 'running', 'cancelling', 'cancelled', 'done']),
  reason: text.describe('Why it waits. At its end: who else cancelled it, or what is left of it'),
  job: text,
  node: text,
  sentAt: z.string(),
  endedAt: text.describe('Once the job is gone, and its folder too'),
  findings: z.array(jobFinding).describe('What depends on something that failed is left out'),
});

export const clusterSettings = z
  .record(z.string(), z.string())
  .describe('Keys of config.yaml; an empty value removes one');

export const jobView = z.object({
  cluster: z.string(),
  id: z.string(),
  name: z.string(),
  state,
  cause,
  reason: text.describe('Why it waits, or how it ended'),
  errorLine: text.describe('The line of its log that most likely explains its failure'),
  run: text.describe('The run that started or has adopted it'),
  earlierIds: z.array(z.string()).optional().describe('The jobs that it is a further try of, oldest first'),
  nextId: z.string().optional().describe('The job that was submitted as its next try'),
  queue: text,
  node: text,
  submittedAt: text,
  startedAt: text,
  endedAt: text,
  exitCode: number,
  memoryBytes: number,
  peakBytes: number,
});

export const jobRow = jobView.extend({
  id: z.string().describe("A job's id, or a whole array's. The other fields are those of its most urgent task"),
  task: number.describe('The number of that task; null for a plain job'),
  counts: z.record(state, z.number()),
  forbidden: z.partialRecord(z.enum(verbs), z.string()).describe('Why an action that would apply cannot be taken'),
});

export const jobDetail = z.object({
  reason: text,
  logs: z.array(logView.extend({ path: z.string() })).describe('The end of each file that the scheduler names'),
});

export const jobChoice = z.object({
  cluster: z.string(),
  id: z.string().describe('As in 88213 or 88213[4]'),
  name: z.string(),
});

export type PromptView = z.infer<typeof promptView>;
export type ClusterView = z.infer<typeof clusterView>;
export type RelaySetting = z.infer<typeof relaySetting>;
export type Finding = z.infer<typeof finding>;
export type JobFinding = z.infer<typeof jobFinding>;
export type JobCheckView = z.infer<typeof jobCheckView>;
export type JobView = z.infer<typeof jobView>;
export type JobRow = z.infer<typeof jobRow>;
export type JobDetail = z.infer<typeof jobDetail>;
export type JobChoice = z.infer<typeof jobChoice>;

export const adoptableView = z.object({
  cluster: z.string(),
  isRun: z.boolean().describe('The path itself is the one run'),
  runs: z.array(z.object({ source: z.string(), folder: z.string(), isForeign: z.boolean() })).describe('Newest first'),
});

export type AdoptableView = z.infer<typeof adoptableView>;
