/** Running jobs again that were submitted by hand: what the user chooses, and what is shown before anything is sent. */
import { z } from 'zod';

export const againChoice = z.strictObject({
  script: z
    .string()
    .min(1)
    .optional()
    .describe("A script on the cluster, in place of the captured one. A relative path begins at the job's folder"),
  scriptText: z.string().min(1).optional().describe('With `script`: its text, where that file is not on the cluster'),
  args: z.array(z.string()).optional().describe("In place of the script's captured arguments"),
  agreed: z
    .array(z.string())
    .optional()
    .describe('The keys of the steps in `again` that may be sent. One whose command has changed since is not'),
});

export const againStep = z.object({
  key: z.string().describe('Stands for exactly these jobs, commands, warnings and script'),
  cluster: z.string(),
  name: z.string(),
  id: z.string().describe('Of the job or array that failed'),
  tasks: z.string().nullable().describe('As in 3,8-9; null for a plain job'),
  count: z.number(),
  requeue: z.array(z.string()).describe('Tried first. `commands` are sent only if the scheduler takes none of these'),
  commands: z.array(z.string()).describe('For bash on the cluster'),
  missing: z.string().nullable().describe('What was not captured. Until `script` is given, this step is not sent'),
  warnings: z.array(z.string()),
});

export const againPlan = z.object({
  steps: z.array(againStep),
  note: z.string().optional().describe('Why some of the jobs are in no step'),
});

export type AgainChoice = z.infer<typeof againChoice>;
export type AgainStep = z.infer<typeof againStep>;
export type AgainPlan = z.infer<typeof againPlan>;
