import { setTimeout as pause } from 'node:timers/promises';
import type { Engine } from '../../engine/engine';
import { runView } from '../../engine/views/run';
import type { collectRoutes } from '../../model/api/routes/collect';
import { UserError } from '../../model/errors';
import { parseDuration } from '../../model/units';
import type { Access } from '../access';
import type { Handlers } from './handler';

export function collectHandlers(engine: Engine, access: Access): Handlers<typeof collectRoutes> {
  const collectorOf = (id: string) => engine.outputs.of(engine.runs.find(id));
  return {
    'POST /runs/{id}/collect': async ({ params, body }) => {
      const collector = collectorOf(params.id);
      await collector.request(body);
      return collector.view;
    },
    'POST /runs/{id}/collect/cancel': ({ params }) => ({ cancelled: collectorOf(params.id).cancel() }),
    'GET /runs/{id}/collection': async ({ params, query }) => {
      const collector = collectorOf(params.id);
      for (let turn = 0; query.settle && turn < 50 && collector.isUnderWay; turn++) await pause(5);
      return collector.view;
    },
    'GET /runs/{id}/outputs/{name}/preview': ({ params }) => collectorOf(params.id).preview(params.name),
    'POST /runs/{id}/outputs/{name}/link': ({ params }) => {
      const { id, name } = params;
      const result = engine.runs.find(id).run.collection.results.find((one) => one.name === name && one.bytes !== null);
      if (!result) throw new UserError('not-found', `This run has no merged file "${name}". Collect it first.`);
      return { url: `/download/${access.newLink(result.path)}` };
    },
    'POST /runs/{id}/remove': async ({ params, body }) => {
      const tracked = engine.runs.find(params.id);
      await engine.removal.remove(tracked, body.files === true);
      return { id: tracked.run.id };
    },
    'GET /cleanable': ({ query }) =>
      engine.removal.cleanable(parseDuration(query.olderThan)).map((tracked) => runView(tracked, engine.home)),
    'POST /runs/{id}/clean': async ({ params }) => {
      await engine.removal.clean(engine.runs.find(params.id));
      return {};
    },
  };
}
