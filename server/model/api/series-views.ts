/** The series of a run: thinned for its charts, and whole for its user. */
import { z } from 'zod';
import { metricValue, text } from './common-views';

export const curveView = z.object({
  lines: z.array(
    z.object({
      chunk: z.number(),
      steps: z.array(z.number()),
      values: z.array(metricValue).describe('To six digits, but for the last'),
    }),
  ),
  total: z.number().describe('The chunks that have a line. Where `lines` are fewer, they are a sample'),
  isThinned: z.boolean().describe('Some line has only the extremes of each stretch of steps'),
  problem: text.describe('Why the newest points may be missing'),
});

const pointView = z.object({
  chunk: z.number(),
  attempt: z.number(),
  name: z.string(),
  step: z.number().describe('Its place in the series, from 1'),
  at: text,
  value: metricValue,
  run: z.string().optional().describe('In a run of steps: the name of its own, as in climate/anomaly'),
});

export const pointPage = z.object({
  points: z.array(pointView),
  next: text.describe('The `from` of the next page'),
  warnings: z.array(z.string()).describe('On the first page: what is missing, and why'),
});

export type CurveView = z.infer<typeof curveView>;
export type Line = CurveView['lines'][number];
export type PointView = z.infer<typeof pointView>;
export type PointPage = z.infer<typeof pointPage>;
