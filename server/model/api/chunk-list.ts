/** Which of a run's chunks a table shows, and in what order. */
import { z } from 'zod';
import { causes, chunkStates } from '../attempt/states';

export const chunkList = z.object({
  states: z
    .string()
    .transform((list) => list.split(','))
    .pipe(z.array(z.enum(chunkStates)))
    .optional()
    .describe('As in failed,killed'),
  cause: z.enum(causes).optional(),
  group: z.string().optional().describe('The `key` of a group of failures'),
  sort: z
    .string()
    .default('index')
    .describe('index, state, attempts, node, duration, memory, axis:NAME, phase:NAME or metric:NAME'),
  order: z.enum(['asc', 'desc']).default('asc'),
});

export const neighboursView = z.object({
  previous: z.number().nullable(),
  next: z.number().nullable(),
  row: z.number().nullable().describe('Its own, from 0; null if it is not in the list'),
});

export type ChunkList = z.output<typeof chunkList>;
