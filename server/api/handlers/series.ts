import type { Engine } from '../../engine/engine';
import { curveOf } from '../../engine/views/curves';
import { pointsOf } from '../../engine/views/points';
import type { seriesRoutes } from '../../model/api/routes/series';
import type { Handlers } from './handler';

export function seriesHandlers({ runs, series }: Engine): Handlers<typeof seriesRoutes> {
  return {
    'GET /runs/{id}/curve': async ({ params, query }) => {
      const tracked = runs.find(params.id);
      return { ...(await curveOf(tracked, query)), problem: series.of(tracked)?.problem ?? null };
    },
    'GET /runs/{id}/metrics': ({ params, query }) => pointsOf(runs.select(params.id), series, query),
  };
}
