import type { Engine } from '../../engine/engine';
import { launched } from '../../engine/launched/driver';
import { saveToFile } from '../../engine/launched/own-file';
import type { Named } from '../../engine/runs/registry';
import { viewOf } from '../../engine/views/whole';
import type { RunFileSource } from '../../model/api/requests';
import type { actionRoutes } from '../../model/api/routes/actions';
import { badInput } from '../../model/errors';
import { resolveOnly } from '../../model/run/where';
import { type Handlers, runToActOn } from './handler';

export function actionHandlers(engine: Engine): Handlers<typeof actionRoutes> {
  const { runs, commands, messages } = engine;
  const preview = (run: Named, source: RunFileSource) => commands.preview(run, messages.withAddress(source));
  const named = ({ id }: { id: string }) => runToActOn(engine, id);
  return {
    'POST /runs/{id}/kill': ({ params, body }) => commands.act(named(params), 'kill', body),
    'POST /runs/{id}/hold': ({ params, body }) => commands.act(named(params), 'hold', body),
    'POST /runs/{id}/resume': ({ params, body }) =>
      commands.act(named(params), 'resume', {
        ...body,
        ...(body.update && { update: messages.withAddress(body.update) }),
      }),
    'POST /runs/{id}/release': ({ params, body }) =>
      commands.act(named(params), 'resume', { ...body, part: 'release' }),
    'POST /runs/{id}/skip': ({ params, body }) => commands.act(named(params), 'skip', body),
    'POST /runs/{id}/again': ({ params, body }) => {
      const [{ driver, run }] = named(params).steps;
      if (!driver.planAgain || !driver.traits.can.includes('run-again'))
        throw badInput(
          'This run is not of jobs that were submitted by hand. A resume needs no command to be agreed to.',
        );
      return driver.planAgain({ ...body, only: resolveOnly(run.spec.axes, body) });
    },
    'POST /runs/{id}/done': ({ params, body }) => commands.markDone(named(params), body),
    'POST /runs/{id}/throttle': ({ params, body }) => {
      const run = runs.select(params.id);
      runs.commits.together(() => run.steps.forEach((tracked) => launched(tracked).setMaxRunning(body.maxRunning)));
      return viewOf(run, engine.home);
    },
    'POST /runs/{id}/changes': async ({ params, body }) => (await preview(runs.select(params.id), body)).lines,
    'POST /runs/{id}/save': async ({ params, body }) => {
      const { whole } = runs.select(params.id);
      launched(whole.first);
      return { warnings: await saveToFile(runs, engine.outputs.safeguard, whole, body.replace === true) };
    },
    'POST /runs/{id}/warnings': async ({ params, body }) => {
      const run = runs.select(params.id);
      return run.whole.first.driver.traits.can.includes('correct') ? (await preview(run, body)).warnings : [];
    },
  };
}
