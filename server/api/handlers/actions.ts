import type { Engine } from '../../engine/engine';
import { previewUpdate } from '../../engine/launched/update';
import { markDone, setMaxRunning } from '../../engine/runs/actions';
import { runView } from '../../engine/views/run';
import type { actionRoutes } from '../../model/api/routes/actions';
import type { Handlers } from './handler';

export function actionHandlers(engine: Engine): Handlers<typeof actionRoutes> {
  return {
    'POST /runs/{id}/kill': ({ params, body }) => engine.act(engine.find(params.id), 'kill', body),
    'POST /runs/{id}/hold': ({ params, body }) => engine.act(engine.find(params.id), 'hold', body),
    'POST /runs/{id}/resume': ({ params, body }) => engine.act(engine.find(params.id), 'resume', body),
    'POST /runs/{id}/done': async ({ params, body }) => {
      const tracked = engine.find(params.id);
      const cluster = engine.cluster(tracked.run.cluster);
      const result = await cluster.connection.onBehalf(() => markDone(tracked, cluster.host, body.only));
      cluster.attend();
      return result;
    },
    'POST /runs/{id}/throttle': ({ params, body }) => {
      const tracked = engine.find(params.id);
      setMaxRunning(tracked, body.maxRunning);
      engine.cluster(tracked.run.cluster).attend();
      return runView(tracked, engine.home);
    },
    'POST /runs/{id}/changes': async ({ params, body }) => {
      const { changes } = await previewUpdate(engine, engine.find(params.id), body);
      return changes;
    },
  };
}
