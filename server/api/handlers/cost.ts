import type { Engine } from '../../engine/engine';
import { costOf } from '../../engine/views/cost';
import type { costRoutes } from '../../model/api/routes/cost';
import type { Handlers } from './handler';

export function costHandlers({ runs }: Engine): Handlers<typeof costRoutes> {
  return { 'GET /runs/{id}/cost': ({ params }) => costOf(runs.select(params.id)) };
}
