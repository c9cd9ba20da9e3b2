import { z } from 'zod';
import { pointBudget } from '../../analysis/curves';
import { causes, chunkStates } from '../../attempt/states';
import { curveView, pointPage } from '../series-views';
import { whereInQuery } from '../where';
import { type RouteTable, runParams } from './route';

const only = z.string().optional().describe('Chunks, as in 1-4,7');

export const seriesRoutes = {
  'GET /runs/{id}/curve': {
    summary: "One name's series, as a thinned line for each chunk",
    params: runParams,
    query: z.object({
      name: z.string(),
      points: z.coerce.number().int().min(100).max(pointBudget).default(pointBudget).describe('About so many in all'),
      only,
      state: z.enum(chunkStates).optional().describe('By default all but the skipped'),
      cause: z.enum(causes).optional(),
    }),
    result: curveView,
  },
  'GET /runs/{id}/metrics': {
    summary: 'A page of every value that the chunks have given',
    params: runParams,
    query: z.object({
      name: z.string().optional(),
      only,
      where: whereInQuery.optional(),
      from: z
        .string()
        .regex(/^\d{1,9}(?:\.\d{1,15}){3}$/)
        .optional()
        .describe('The `next` of the page before'),
    }),
    result: pointPage,
  },
} satisfies RouteTable;
