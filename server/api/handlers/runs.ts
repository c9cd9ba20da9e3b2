import type { Engine } from '../../engine/engine';
import { launched } from '../../engine/launched/driver';
import { compareWithFile } from '../../engine/launched/own-file';
import { chosenSteps } from '../../engine/steps/choice';
import { profileOf } from '../../engine/views/across-steps';
import { chunkView } from '../../engine/views/chunks';
import { eventViews } from '../../engine/views/events';
import { timing } from '../../engine/views/timing';
import { failuresOf, ofEachStep, viewOf, wholeView } from '../../engine/views/whole';
import { withHiddenWebhook } from '../../formats/notify-text';
import type { runRoutes } from '../../model/api/routes/runs';
import { chooseChunks } from '../../model/run/where';
import { packageFile } from '../../system/paths';
import type { Handlers } from './handler';

export function runHandlers(engine: Engine): Handlers<typeof runRoutes> {
  const { home, runs, messages } = engine;
  return {
    'GET /runs': () => runs.wholes().map((whole) => wholeView(whole, home)),
    'POST /runs': async ({ body }) => wholeView(await engine.launcher.launch(messages.withAddress(body)), home),
    'POST /plan': ({ body }) => engine.launcher.plan(messages.withAddress(body)),
    'POST /demo': async ({ body: { key } }) => {
      const file = packageFile('examples', 'fractal', 'run.yaml');
      return wholeView(await engine.launcher.launch({ file, cluster: 'local', key }), home);
    },
    'GET /runs/{id}': async ({ params, query }) => {
      const named = runs.select(params.id);
      const view = viewOf(named, home);
      if (query.chunks !== 'true') return view;
      const chosen = chosenSteps(named, query);
      const chunks = await ofEachStep(named, [...chosen.keys()], (tracked) =>
        chooseChunks(tracked.run.spec.axes, { only: chosen.get(tracked) }).map((chunk) => chunkView(tracked, chunk)),
      );
      return { ...view, chunks };
    },
    'GET /runs/{id}/grid': ({ params }) => engine.publisher.snapshot(runs.find(params.id)),
    'GET /runs/{id}/failures': ({ params }) => failuresOf(runs.select(params.id)),
    'GET /runs/{id}/profile': ({ params, query }) => profileOf(runs.select(params.id), query.every === 'true'),
    'GET /runs/{id}/timing': ({ params, query }) => timing(runs.find(params.id), query.every === 'true'),
    'GET /runs/{id}/file': ({ params }) => {
      const { whole, steps } = runs.select(params.id);
      const runFile = compareWithFile(launched(steps[0]).tracked.run);
      return { ...runFile, text: withHiddenWebhook(runFile.text, whole.id) };
    },
    'GET /runs/{id}/events': ({ params }) => eventViews(runs.select(params.id)),
  };
}
