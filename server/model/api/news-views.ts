/** What happened while nobody was looking. */
import { z } from 'zod';
import { causes, runStates } from '../attempt/states';
import { state, wholeNumber } from './common-views';

const moment = z.iso.datetime({ offset: true });

export const absence = z.object({
  after: wholeNumber.describe('The last event before it, from /news/last'),
  since: moment,
  until: moment,
});

export const runNews = z.object({
  id: z.string(),
  name: z.string(),
  started: z.boolean(),
  ended: z.object({ state: z.enum(runStates), counts: z.record(state, z.number()) }).nullable(),
  done: z.number().describe('Chunks that succeeded meanwhile'),
  failed: z.number().describe('Chunks that failed meanwhile, and have had no further try'),
  retried: z.array(z.object({ cause: z.enum(causes), count: z.number() })).describe('Chunks, the largest group first'),
  relayed: z
    .array(z.object({ step: z.string().nullable(), isMerge: z.boolean(), count: z.number() }))
    .describe('Chunks that the relay submitted'),
  trouble: z.string().nullable().describe('Why the guard last held it, or the scheduler refused it'),
});

export type Absence = z.infer<typeof absence>;
export type RunNews = z.infer<typeof runNews>;
