import type { Engine } from '../../engine/engine';
import { launched } from '../../engine/launched/driver';
import { chunkView } from '../../engine/views/chunks';
import { eventViews } from '../../engine/views/events';
import { profile } from '../../engine/views/profile';
import { failureGroups, runView } from '../../engine/views/run';
import { timing } from '../../engine/views/timing';
import type { runRoutes } from '../../model/api/routes/runs';
import { chooseChunks } from '../../model/run/where';
import { packageFile } from '../../system/paths';
import type { Handlers } from './handler';

export function runHandlers(engine: Engine): Handlers<typeof runRoutes> {
  const { home } = engine;
  return {
    'GET /runs': () => engine.runs.all().map((tracked) => runView(tracked, home)),
    'POST /runs': async ({ body }) => runView(await engine.launcher.launch(body), home),
    'POST /plan': ({ body }) => engine.launcher.plan(body),
    'POST /demo': async () => {
      const file = packageFile('examples', 'fractal', 'run.yaml');
      return runView(await engine.launcher.launch({ file, cluster: 'local' }), home);
    },
    'GET /runs/{id}': ({ params, query }) => {
      const tracked = engine.runs.find(params.id);
      const chosen = query.chunks === 'true' ? chooseChunks(tracked.run.spec.axes, query) : undefined;
      return { ...runView(tracked, home), chunks: chosen?.map((chunk) => chunkView(tracked, chunk)) };
    },
    'GET /runs/{id}/grid': ({ params }) => engine.publisher.snapshot(engine.runs.find(params.id)),
    'GET /runs/{id}/failures': ({ params }) => failureGroups(engine.runs.find(params.id)),
    'GET /runs/{id}/profile': ({ params }) => profile(engine.runs.find(params.id)),
    'GET /runs/{id}/timing': ({ params }) => timing(engine.runs.find(params.id)),
    'GET /runs/{id}/file': ({ params }) => launched(engine.runs.find(params.id)).runFile,
    'GET /runs/{id}/events': ({ params }) => eventViews(engine.runs.find(params.id)),
  };
}
