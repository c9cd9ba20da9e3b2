import type { Engine } from '../../engine/engine';
import { launched } from '../../engine/launched/driver';
import { runView } from '../../engine/views/run';
import type { actionRoutes } from '../../model/api/routes/actions';
import type { ResumeRequest } from '../../model/api/views';
import type { Action } from '../../model/attempt/states';
import { badInput } from '../../model/errors';
import { type ChunkChoice, resolveOnly } from '../../model/run/where';
import { type Handlers, runToActOn } from './handler';

export function actionHandlers(engine: Engine): Handlers<typeof actionRoutes> {
  const { runs } = engine;
  const act = (action: Action, id: string, { where, ...request }: ResumeRequest & ChunkChoice) => {
    const { driver, run } = runToActOn(engine, id);
    return driver.act(action, { ...request, only: resolveOnly(run.spec.axes, { only: request.only, where }) });
  };
  return {
    'POST /runs/{id}/kill': ({ params, body }) => act('kill', params.id, body),
    'POST /runs/{id}/hold': ({ params, body }) => act('hold', params.id, body),
    'POST /runs/{id}/resume': ({ params, body }) => act('resume', params.id, body),
    'POST /runs/{id}/release': ({ params, body }) => act('resume', params.id, { ...body, part: 'release' }),
    'POST /runs/{id}/again': ({ params, body }) => {
      const { driver, run } = runToActOn(engine, params.id);
      if (!driver.planAgain || !driver.traits.can.includes('run-again'))
        throw badInput(
          'This run is not of jobs that were submitted by hand. A resume needs no command to be agreed to.',
        );
      return driver.planAgain({ ...body, only: resolveOnly(run.spec.axes, body) });
    },
    'POST /runs/{id}/done': ({ params, body }) => {
      const tracked = runToActOn(engine, params.id);
      const only = resolveOnly(tracked.run.spec.axes, body);
      if (only === undefined) throw badInput('Say which chunks are done, as in --only 1-4,7 or --where sample=C01.');
      return launched(tracked).markDone(only);
    },
    'POST /runs/{id}/throttle': ({ params, body }) => {
      const tracked = runs.find(params.id);
      launched(tracked).setMaxRunning(body.maxRunning);
      return runView(tracked, engine.home);
    },
    'POST /runs/{id}/changes': ({ params, body }) => launched(runs.find(params.id)).previewUpdate(body),
    'POST /runs/{id}/warnings': ({ params, body }) => engine.launcher.warningsOfUpdate(runs.find(params.id), body),
  };
}
