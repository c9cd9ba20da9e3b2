/** Where a run's time went. */
import { z } from 'zod';
import { usageView } from './cost-views';
import { figures, number, text } from './common-views';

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
  metricNames: z.array(z.string()).describe('Those that any chunk has. `metrics` is only of those that are done'),
  notFinite: figures.describe('For a metric, the done chunks that its summary leaves out for being NaN or infinite'),
  phaseOrder: z.array(z.string()).describe("The phases of all of the run's steps, which the charts take colours by"),
  nodeCount: z.number().describe('Also those that `nodes` has no room for'),
  stragglerCount: z.number().describe('Also those that `stragglers` has no room for'),
  unstacked: z.array(z.string()).describe('Phases that lie within others and do not add up, such as maxima over ranks'),
  nodes: z
    .array(summary.extend({ node: z.string(), slowest: z.number() }))
    .describe('Seconds per chunk, slowest median first; at most 40'),
  stragglers: z.array(
    z.object({
      chunk: z.number(),
      seconds: z.number(),
      times: z.number().describe('The median'),
      node: text,
      isRunning: z.boolean(),
    }),
  ),
  settings: figures.describe('Of a startR suite: concurrency, cores and threads'),
  totals: z.object({
    total: number,
    setup: number,
    upload: number,
    chunks: number,
    transferBack: number,
    merge: number,
  }),
  advice: z.array(z.string()),
  usage: usageView,
});

export type Summary = z.infer<typeof summary>;
export type ProfileView = z.infer<typeof profileView>;
