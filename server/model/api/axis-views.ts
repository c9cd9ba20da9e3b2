/** A run's axes, as they are stored and given out. */
import { z } from 'zod';

const growth = z
  .object({
    lengths: z.array(z.number()).describe('Its length before each time that the run grew'),
    arrival: z.array(z.number()).optional().describe('Of each value, how many came before it; by default its position'),
  })
  .optional()
  .describe('In a run that grew, each growth numbers its new chunks after all earlier ones');

const anyAxis = z.object({ name: z.string(), growth });

export const plainAxis = z.discriminatedUnion('kind', [
  anyAxis.extend({ kind: z.literal('values'), values: z.array(z.string()) }),
  anyAxis.extend({ kind: z.literal('count'), count: z.number() }),
  anyAxis.extend({ kind: z.literal('parts'), size: z.number(), parts: z.number() }),
]);

/** Axes that vary together: the columns of a table, or a zip. It goes by its first member. */
const joinedAxis = anyAxis.extend({
  kind: z.literal('joined'),
  members: z.tuple([plainAxis], plainAxis),
  sparse: z.boolean().optional().describe('Its members are the axes of a grid, of which only these combinations exist'),
});
export const axisSchema = z.union([plainAxis, joinedAxis]);

export type PlainAxis = z.infer<typeof plainAxis>;
export type Axis = z.infer<typeof axisSchema>;
