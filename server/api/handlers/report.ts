import type { Engine } from '../../engine/engine';
import type { reportRoutes } from '../../model/api/routes/report';
import type { OtherHandlers } from '../report/draft';
import { gather } from '../report/gather';
import { reportOf } from '../report/page';
import type { Handlers } from './handler';

export function reportHandlers(engine: Engine, others: OtherHandlers): Handlers<typeof reportRoutes> {
  return { 'GET /runs/{id}/report': async ({ params }) => reportOf(await gather(engine, others, params.id)) };
}
