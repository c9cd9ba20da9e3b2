import type { Engine } from '../../engine/engine';
import { readContent } from '../../engine/views/contents';
import type { contentRoutes } from '../../model/api/routes/contents';
import type { Handlers } from './handler';

export function contentHandlers(engine: Engine): Handlers<typeof contentRoutes> {
  return {
    'GET /runs/{id}/chunks/{index}/outputs/{name}': ({ params }) =>
      readContent(engine, engine.runs.find(params.id), params.index, params.name),
  };
}
