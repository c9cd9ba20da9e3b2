import type { Engine } from '../../engine/engine';
import { against, chunksAsCsv, figureOfChunks } from '../../engine/views/figures';
import { course } from '../../engine/views/timing';
import type { chartRoutes } from '../../model/api/routes/charts';
import type { Handlers } from './handler';

export function chartHandlers(engine: Engine): Handlers<typeof chartRoutes> {
  return {
    'GET /runs/{id}/course': ({ params }) => course(engine.runs.find(params.id)),
    'GET /runs/{id}/figure': ({ params, query }) => figureOfChunks(engine.runs.find(params.id), query.figure),
    'GET /runs/{id}/against': ({ params, query }) =>
      against(engine.runs.find(params.id), query.figure, query.axis, query.series),
    'GET /runs/{id}/csv': async ({ params, query }) => ({
      text: await chunksAsCsv(engine.runs.find(params.id), query),
    }),
  };
}
