import { setTimeout as pause } from 'node:timers/promises';
import type { Engine } from '../../engine/engine';
import { clean, cleanable, removeRun } from '../../engine/runs/removal';
import { runView } from '../../engine/views/run';
import type { collectRoutes } from '../../model/api/routes/collect';
import { UserError } from '../../model/errors';
import { parseDuration } from '../../model/units';
import type { Access } from '../access';
import type { Handlers } from './handler';

export function collectHandlers(engine: Engine, access: Access): Handlers<typeof collectRoutes> {
  const { collector } = engine;
  return {
    'POST /runs/{id}/collect': ({ params, body }) => {
      const tracked = engine.find(params.id);
      collector.request(tracked, body);
      return collector.view(tracked);
    },
    'GET /runs/{id}/collection': async ({ params, query }) => {
      const tracked = engine.find(params.id);
      const isUnderWay = () => tracked.run.collection.request !== null || collector.isMerging(tracked);
      for (let turn = 0; query.settle && turn < 50 && isUnderWay(); turn++) await pause(5);
      return collector.view(tracked);
    },
    'GET /runs/{id}/outputs/{name}/preview': ({ params }) => collector.preview(engine.find(params.id), params.name),
    'POST /runs/{id}/outputs/{name}/link': ({ params }) => {
      const { id, name } = params;
      const result = engine.find(id).run.collection.results.find((one) => one.name === name && one.bytes !== null);
      if (!result) throw new UserError('not-found', `This run has no merged file "${name}". Collect it first.`);
      return { url: `/download/${access.newLink(result.path)}` };
    },
    'POST /runs/{id}/remove': async ({ params, body }) => {
      const tracked = engine.find(params.id);
      await removeRun(engine, tracked, body.files === true);
      return { id: tracked.run.id };
    },
    'GET /cleanable': ({ query }) =>
      cleanable(engine, parseDuration(query.olderThan)).map((tracked) => runView(tracked, engine.home)),
    'POST /runs/{id}/clean': async ({ params }) => {
      await clean(engine, engine.find(params.id));
      return {};
    },
  };
}
