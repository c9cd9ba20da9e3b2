import type { Engine } from '../../engine/engine';
import { newsOf } from '../../engine/views/news';
import type { newsRoutes } from '../../model/api/routes/news';
import type { Handlers } from './handler';

export function newsHandlers({ runs, events }: Engine): Handlers<typeof newsRoutes> {
  return {
    'GET /news': ({ query }) => newsOf(runs, events, query),
    'GET /news/last': () => ({ id: events.lastId() }),
  };
}
