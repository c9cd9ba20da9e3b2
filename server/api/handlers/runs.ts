import type { Engine } from '../../engine/engine';
import { launch, plan } from '../../engine/launched/launch';
import { runFileIn } from '../../engine/launched/update';
import { chunkView } from '../../engine/views/chunks';
import { profile } from '../../engine/views/profile';
import { failureGroups, runView } from '../../engine/views/run';
import { timing } from '../../engine/views/timing';
import type { runRoutes } from '../../model/api/routes/runs';
import { packageFile } from '../../system/paths';
import type { Handlers } from './handler';

export function runHandlers(engine: Engine): Handlers<typeof runRoutes> {
  const { home } = engine;
  return {
    'GET /runs': () => engine.runs().map((tracked) => runView(tracked, home)),
    'POST /runs': async ({ body }) => runView(await launch(engine, body), home),
    'POST /plan': ({ body }) => plan(engine, body),
    'POST /demo': async () => {
      const file = packageFile('examples', 'fractal', 'run.yaml');
      return runView(await launch(engine, { file, cluster: 'local' }), home);
    },
    'GET /runs/{id}': ({ params, query }) => {
      const tracked = engine.find(params.id);
      const withChunks = query.chunks === 'true';
      const chunks = withChunks ? Array.from(tracked.cells, (_, i) => chunkView(tracked, i + 1)) : undefined;
      return { ...runView(tracked, home), chunks };
    },
    'GET /runs/{id}/grid': ({ params }) => engine.publisher.snapshot(engine.find(params.id)),
    'GET /runs/{id}/failures': ({ params }) => failureGroups(engine.find(params.id)),
    'GET /runs/{id}/profile': ({ params }) => profile(engine.find(params.id)),
    'GET /runs/{id}/timing': ({ params }) => timing(engine.find(params.id)),
    'GET /runs/{id}/file': ({ params }) => runFileIn(engine.find(params.id)),
    'GET /runs/{id}/events': ({ params }) => {
      const { store } = engine.find(params.id);
      return store.events(1000).map((event) => ({ ...event, at: new Date(event.at).toISOString() }));
    },
  };
}
