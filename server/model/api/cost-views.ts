/** What a run has used. */
import { z } from 'zod';
import { losses } from '../usage/entry';
import { number } from './common-views';

const figures = {
  coreSeconds: number.describe('The cores that its jobs were given, times how long they held them'),
  cpuSeconds: number.describe('For how long those cores were busy. Of a try, it is known once that has ended'),
  gpuSeconds: number,
  lostCoreSeconds: number.describe('The part of `coreSeconds` that tries took which did not succeed'),
};

export type UsageFigure = keyof typeof figures;

export const usageView = z.object({
  ...figures,
  lacking: z
    .partialRecord(z.enum(Object.keys(figures) as [UsageFigure]), z.number())
    .optional()
    .describe('For a figure that is known of some tries only: how many it leaves out'),
});

const spending = z.object({
  usage: usageView,
  tries: z.number().describe('That have begun. A job that was requeued counts once for each start'),
  running: z.number(),
  uncounted: z.number().describe('Ended tries whose core time rests on their own clock or their request'),
  busy: z
    .object({ share: z.number(), tries: z.number() })
    .nullable()
    .describe('CPU time over core time, of the tries for which both are known'),
  expectedCoreSeconds: number.describe('At the end, if the other chunks take as long as those that are done'),
  isOver: z.boolean().describe('No chunk is left to run'),
});

const fit = z.object({
  resource: z.enum(['cores', 'memory', 'time']),
  asked: z.number(),
  used: number.describe('The most by one chunk. Of cores, its CPU time over its elapsed time'),
  enough: number.describe('The request that would have done. Null while the tries do not tell'),
  step: z.string().optional(),
});

export const costView = spending.extend({
  byFate: z
    .array(
      z.object({
        fate: z.enum(['done', 'going', ...losses]),
        tries: z.number(),
        coreSeconds: number,
        lacking: z.number().describe('The tries that `coreSeconds` leaves out'),
      }),
    )
    .describe('What became of the tries'),
  requests: z.array(fit),
  steps: z.array(spending.extend({ step: z.string() })).describe('With merges. Empty for a run that has neither'),
});

export type UsageView = z.infer<typeof usageView>;
export type Spending = z.infer<typeof spending>;
export type Fit = z.infer<typeof fit>;
export type CostView = z.infer<typeof costView>;
