import { z } from 'zod';
import { againstView, courseView, everyQuery, figureQuery, figureView } from '../chart-views';
import { chunkList } from '../chunk-list';
import { whereInQuery } from '../where';
import { type RouteTable, runParams } from './route';

export const chartRoutes = {
  'GET /runs/{id}/course': {
    summary: 'The timeline, progress and memory',
    params: runParams,
    query: everyQuery,
    result: courseView,
  },
  'GET /runs/{id}/figure': {
    summary: 'One figure of every chunk',
    params: runParams,
    query: figureQuery,
    result: figureView,
  },
  'GET /runs/{id}/against': {
    summary: "A figure's mean at each value of an axis",
    params: runParams,
    query: figureQuery.extend({ axis: z.string(), series: z.string().optional().describe('Another axis') }),
    result: againstView,
  },
  'GET /runs/{id}/csv': {
    summary: 'Chunks with their figures, as a table. By default, all of them',
    params: runParams,
    query: chunkList.extend({
      where: whereInQuery.optional(),
      hide: whereInQuery.optional().describe('Columns to leave out, each as `sort` names it'),
    }),
    result: z.object({ text: z.string() }),
  },
} satisfies RouteTable;
