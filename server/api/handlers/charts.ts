import type { Engine } from '../../engine/engine';
import { chosenSteps } from '../../engine/steps/choice';
import { courseOf } from '../../engine/views/across-steps';
import { chunksAsCsv } from '../../engine/views/chunk-csv';
import { against, figureOfChunks } from '../../engine/views/figures';
import type { chartRoutes } from '../../model/api/routes/charts';
import type { Handlers } from './handler';

export function chartHandlers(engine: Engine): Handlers<typeof chartRoutes> {
  return {
    'GET /runs/{id}/course': ({ params, query }) => courseOf(engine.runs.select(params.id), query.every === 'true'),
    'GET /runs/{id}/figure': ({ params, query }) => figureOfChunks(engine.runs.find(params.id), query.figure),
    'GET /runs/{id}/against': ({ params, query }) =>
      against(engine.runs.find(params.id), query.figure, query.axis, query.series),
    'GET /runs/{id}/csv': async ({ params, query }) => {
      const named = engine.runs.select(params.id);
      return { text: await chunksAsCsv(chosenSteps(named, query), named.isWhole, query) };
    },
  };
}
