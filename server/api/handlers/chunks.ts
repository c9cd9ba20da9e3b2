import type { Engine } from '../../engine/engine';
import { stepWithChunk } from '../../engine/steps/choice';
import { chunkPage, neighboursOf } from '../../engine/views/chunk-list';
import { chunkDetail } from '../../engine/views/chunks';
import { logOfChunk, readScript } from '../../engine/views/files';
import type { chunkRoutes } from '../../model/api/routes/chunks';
import { chooseOneChunk } from '../../model/run/where';
import { stepNameOf } from '../../model/steps/names';
import type { Handlers } from './handler';

export function chunkHandlers(engine: Engine): Handlers<typeof chunkRoutes> {
  const logOf = ({ id, index }: { id: string; index: number }, attempt?: number) =>
    logOfChunk(engine.clusters, engine.runs.find(id), index, attempt);
  return {
    'GET /runs/{id}/chunks': ({ params, query }) => chunkPage(engine.runs.find(params.id), query),
    'GET /runs/{id}/chunk': ({ params, query }) => {
      const named = engine.runs.select(params.id);
      const tracked = stepWithChunk(named, query.where);
      const detail = chunkDetail(tracked, chooseOneChunk(tracked.run.spec.axes, query.where), engine.home);
      return { ...detail, ...(named.isWhole && { step: stepNameOf(tracked.run.spec) }) };
    },
    'GET /runs/{id}/chunks/{index}': ({ params }) =>
      chunkDetail(engine.runs.find(params.id), params.index, engine.home),
    'GET /runs/{id}/chunks/{index}/neighbours': ({ params, query }) =>
      neighboursOf(engine.runs.find(params.id), params.index, query),
    'GET /runs/{id}/chunks/{index}/log': async ({ params, query }) => (await logOf(params, query.attempt)).read(query),
    'GET /runs/{id}/chunks/{index}/log/matches': async ({ params, query }) =>
      (await logOf(params, query.attempt)).search(query),
    'GET /runs/{id}/chunks/{index}/script': ({ params, query }) =>
      readScript(engine.clusters, engine.runs.find(params.id), params.index, query.attempt),
  };
}
