import { setTimeout as pause } from 'node:timers/promises';
import type { Engine } from '../../engine/engine';
import { filesToDownload } from '../../engine/outputs/download';
import { collectedSteps, collectionOf } from '../../engine/views/across-steps';
import { keptView } from '../../engine/views/outputs';
import { wholeView } from '../../engine/views/whole';
import type { collectRoutes } from '../../model/api/routes/collect';
import { parseDuration } from '../../model/units';
import type { Access } from '../access';
import { type Handlers, runToActOn } from './handler';

export function collectHandlers(engine: Engine, access: Access): Handlers<typeof collectRoutes> {
  const { runs, outputs } = engine;
  const collectorsOf = (id: string) => runs.select(id).steps.map((tracked) => outputs.of(tracked));
  /** In a run of steps, the step that has an output of that name. */
  const stepWith = ({ id, name }: { id: string; name: string }) => {
    const [owner, another] = runs
      .select(id)
      .steps.filter(({ run }) => [...run.spec.outputs, ...run.collection.results].some((one) => one.name === name));
    return owner && !another ? owner : runs.find(id);
  };
  return {
    'POST /runs/{id}/collect': async ({ params, body }) => {
      const named = runToActOn(engine, params.id);
      await outputs.request(collectedSteps(named), body);
      return collectionOf(named, outputs);
    },
    'POST /runs/{id}/collect/cancel': ({ params }) => ({
      cancelled: collectorsOf(params.id)
        .map((collector) => collector.cancel())
        .includes(true),
    }),
    'GET /runs/{id}/collection': async ({ params, query }) => {
      const collectors = collectorsOf(params.id);
      const isUnderWay = () => collectors.some((collector) => collector.isUnderWay);
      for (let turn = 0; query.settle && turn < 50 && isUnderWay(); turn++) await pause(5);
      return collectionOf(runs.select(params.id), outputs);
    },
    'GET /runs/{id}/outputs/{name}/preview': ({ params, query }) =>
      outputs.of(stepWith(params)).preview(params.name, query),
    'GET /runs/{id}/outputs/{name}/kept': ({ params, query }) =>
      keptView(stepWith(params), engine.clusters, params.name, query),
    'POST /runs/{id}/outputs/{name}/link': async ({ params: { id, name } }) => {
      const { run } = stepWith({ id, name });
      return { url: `/download/${access.newLink(await filesToDownload(run, outputs.files, name))}` };
    },
    'GET /runs/{id}/obstacles': ({ params, query }) =>
      engine.removal.obstacles(runs.select(params.id), query.files === 'true'),
    'GET /runs/{id}/losses': ({ params }) => engine.removal.losses(runs.select(params.id)),
    'POST /runs/{id}/remove': async ({ params, body }) => {
      const named = runToActOn(engine, params.id);
      await engine.removal.remove(named, body.files === true, body.discard === true);
      return { id: named.whole.id };
    },
    'GET /cleanable': ({ query }) =>
      engine.removal.cleanable(parseDuration(query.olderThan)).map((whole) => wholeView(whole, engine.home)),
    'POST /runs/{id}/clean': async ({ params }) => {
      await engine.removal.clean(runToActOn(engine, params.id));
      return {};
    },
  };
}
