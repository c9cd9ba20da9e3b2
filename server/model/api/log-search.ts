/** A search of a whole log. The page finds the matches in the part that it shows, and asks only about the rest. */
import { z } from 'zod';
import { wholeNumber } from './common-views';
import { maxSearchLength } from './log-matches';

export const logSearch = z.object({
  text: z
    .string()
    .min(1)
    .max(maxSearchLength)
    .regex(/^[^\0\n\r]*$/, 'must be one line')
    .describe('Found as it is written, in any case'),
  from: wholeNumber.default(0).describe('The byte at which the part on show starts'),
  to: wholeNumber.optional().describe('The byte after its last; by default, it goes on to the end'),
});

const side = z.object({
  count: z.number(),
  first: z.number().nullable().describe('About where the first of them is, as a byte of the log'),
  last: z.number().nullable(),
});

export const logMatches = z.object({ before: side, after: side });

export type LogSearch = z.output<typeof logSearch>;
export type LogMatches = z.infer<typeof logMatches>;
