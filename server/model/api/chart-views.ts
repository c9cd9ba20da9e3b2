/** What the charts are drawn from. Large runs are binned on the server. */
import { z } from 'zod';
import { chunkStates } from '../attempt/states';
import { figures, number } from './common-views';

export const timingView = z.object({
  phases: z.array(z.string()).describe('In the order in which chunks go through them'),
  count: z.number().describe('Of the successful chunks'),
  bars: z
    .array(
      z.object({
        from: z.number(),
        to: z.number(),
        seconds: figures,
        slowest: z
          .object({ chunk: z.number(), seconds: figures })
          .optional()
          .describe('Of the chunks, where a bar is of several'),
      }),
    )
    .describe('One per successful chunk; in a large run, the means of chunks `from` to `to`'),
});

export const courseView = z.object({
  origin: z.string().describe('The time of the first submission'),
  now: z.number().describe('Like the other times here, in seconds since the first submission'),
  timeline: z
    .array(
      z.object({
        chunk: z.number(),
        state: z.enum(chunkStates),
        submitted: z.number(),
        started: number,
        ended: number,
        step: z.string().optional().describe('In a run of steps, with the id of that step as `run`'),
        run: z.string().optional(),
        isCritical: z.boolean().optional().describe("It is in the chain of chunks that set the run's length"),
      }),
    )
    .describe('In a large run, the longest of each few neighbours'),
  progress: z.array(z.object({ at: z.number(), done: z.number() })),
  memory: z
    .array(z.object({ chunk: z.number(), peakBytes: z.number(), askedBytes: number }))
    .describe('In a large run, the largest of each few neighbours'),
  counts: z
    .object({ timeline: z.number(), progress: z.number(), memory: z.number() })
    .describe('The rows that each has with `every`'),
});

export const everyQuery = z.object({
  every: z.enum(['true', 'false']).optional().describe('All rows, and not as many as a chart has room for'),
});

export const figureQuery = z.object({
  figure: z.string().describe('duration, memory, attempts, phase:NAME or metric:NAME'),
});

export const figureView = z.object({
  values: z.string().describe('Base64 of a little-endian float32 for each chunk; NaN where it has none'),
  nan: z.string().describe('The chunks whose metric is itself NaN, as ranges'),
});

export const againstView = z.array(
  z.object({
    x: z.string(),
    series: z.string(),
    mean: z.number(),
    count: z.number(),
    chunk: z.number().describe('The first of them'),
    chunks: z.array(z.number()).describe('The first 20 of them'),
  }),
);

export type CourseView = z.infer<typeof courseView>;
export type AgainstView = z.infer<typeof againstView>;
export type FigureView = z.infer<typeof figureView>;
export type TimingView = z.infer<typeof timingView>;
