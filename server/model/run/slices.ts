/** A 2-D slice of an array output: which one is asked for, and what is said of it besides its values. */
import { z } from 'zod';
import { wholeNumber } from '../api/common-views';

export const sliceQuery = z
  .object({
    variable: z.string().describe('Of NetCDF; by default the largest'),
    across: wholeNumber.describe("A dimension, counted from 0 in the order in which the result's reader lists them"),
    down: wholeNumber,
    at: z
      .string()
      .regex(/^\d+(?:,\d+)*$/, 'must be indices, as in 0,3,0')
      .describe('For each dimension, the index from 0 at which it is cut'),
  })
  .partial();

const dimensionView = z.object({
  name: z.string(),
  length: z.number(),
  indices: z.array(z.number()).describe('From 0: that of each column or row, or the one at which it is cut'),
  labels: z.array(z.string().nullable()).nullable().describe('The coordinates there; null where none is known'),
  unit: z.string().nullable(),
});

/** A choice that does not fit the array is passed over, so these say what is shown. */
export const sliceFacts = {
  doubles: z.string().optional().describe('As `values` in float64, if float32 would round any'),
  variables: z.array(z.string()).describe('Those that can be chosen'),
  variable: z.string(),
  unit: z.string().nullable(),
  dimensions: z.array(dimensionView),
  across: z.number().nullable(),
  down: z.number().nullable(),
  firstIndex: z.number().describe("Where the result's reader counts from: 1 in R, and else 0"),
  mayBeShifted: z.boolean().describe('A gap has been given the usual length, so indices after it may be wrong'),
};

export type SliceChoice = z.output<typeof sliceQuery>;
export type DimensionView = z.infer<typeof dimensionView>;
