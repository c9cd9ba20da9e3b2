/** What a run file would start. */
import { z } from 'zod';
import { text } from './common-views';
import { runView } from './views';

const plainPlan = z.object({
  name: z.string(),
  cluster: z.string(),
  total: z.number(),
  shape: z.array(z.object({ name: z.string(), length: z.number() })),
  chosen: z.number().describe('The chunks that start; the others are held'),
  jobs: z.number(),
  submitFolder: runView.shape.submitFolder,
  uploads: z.array(z.string()),
  variables: z.record(z.string(), z.string()).describe('Of the first chunk'),
  script: text.describe('The job script of the first array; null while the cluster cannot be asked'),
  problem: text.describe('Why the cluster cannot be asked'),
  warnings: z.array(z.string()).describe('What the run file may not mean'),
  runFile: z
    .object({ text: z.string(), folder: z.string() })
    .nullable()
    .describe('For a batch script or a list of commands: the run file that does the same'),
  mergeTo: z.array(z.string()).describe('The files that a job on the cluster will merge'),
});

const plannedLink = z.object({
  step: z.string(),
  shared: z.array(z.string()).describe('The axes on which their chunks must agree'),
  inputs: z.number().describe('How many of its chunks the first chunk waits for'),
  awaitsMerge: z.boolean(),
});

export const planView = plainPlan.extend({
  steps: z
    .array(plainPlan.extend({ step: z.string(), after: z.array(plannedLink) }))
    .optional()
    .describe('Of a run of steps. Its counts are then their sums, and its script is that of the first'),
});

export type PlanView = z.infer<typeof planView>;
