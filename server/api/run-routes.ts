/** Starting runs, and reading them. */
import type { OpenAPIHono } from '@hono/zod-openapi';
import { z } from 'zod';
import type { Engine } from '../engine/engine';
import { launch, plan } from '../engine/launched/launch';
import { runFileIn } from '../engine/launched/update';
import { chunkView } from '../engine/views/chunks';
import { failureGroups, runView } from '../engine/views/run';
import { profile } from '../engine/views/profile';
import { timing } from '../engine/views/timing';
import * as views from '../model/api/views';
import { packageFile } from '../system/paths';
import { body, get, post } from './describe';

export const params = z.object({ id: z.string().describe("A run's id, or a name for the newest run of that name") });

const launchRequest = body(
  views.runFileSource.extend({
    cluster: z.string().optional(),
    only: z.string().optional().describe('A trial, as in 1-3: the other chunks start held'),
  }),
);

const runFileView = z.object({ file: views.text, folder: z.string(), text: z.string() });

export function addRunRoutes(app: OpenAPIHono, engine: Engine): void {
  const { home } = engine;
  const reading = <Schema extends z.ZodType>(
    part: string,
    summary: string,
    schema: Schema,
    read: (tracked: ReturnType<Engine['find']>) => z.infer<Schema> | Promise<z.infer<Schema>>,
  ) =>
    app.openapi(get(`/api/runs/{id}/${part}`, summary, schema as z.ZodType<object>, { params }), async (c) =>
      c.json((await read(engine.find(c.req.valid('param').id))) as object, 200),
    );

  app.openapi(get('/api/runs', 'All runs, newest first', z.array(views.runView), {}), (c) =>
    c.json(
      engine.runs().map((tracked) => runView(tracked, home)),
      200,
    ),
  );

  app.openapi(post('/api/runs', 'Starts a run', views.runView, { body: launchRequest }), async (c) =>
    c.json(runView(await launch(engine, c.req.valid('json')), home), 200),
  );

  app.openapi(
    post('/api/plan', 'Checks a run file, and says what starting it would do', views.planView, { body: launchRequest }),
    async (c) => c.json(await plan(engine, c.req.valid('json')), 200),
  );

  app.openapi(post('/api/demo', 'Starts the example on this machine', views.runView, {}), async (c) =>
    c.json(
      runView(await launch(engine, { file: packageFile('examples', 'fractal', 'run.yaml'), cluster: 'local' }), home),
      200,
    ),
  );

  const query = z.object({ chunks: z.enum(['true', 'false']).optional() });
  app.openapi(get('/api/runs/{id}', 'One run, with every chunk if asked', views.runView, { params, query }), (c) => {
    const tracked = engine.find(c.req.valid('param').id);
    const withChunks = c.req.valid('query').chunks === 'true';
    const chunks = withChunks ? Array.from(tracked.cells, (_, i) => chunkView(tracked, i + 1)) : undefined;
    return c.json({ ...runView(tracked, home), chunks }, 200);
  });

  reading('grid', "Every chunk's state", views.gridView, (tracked) => engine.publisher.snapshot(tracked));
  reading('failures', 'Failed chunks, by cause and error line', z.array(views.failureGroup), failureGroups);
  reading('profile', 'Time per phase', views.profileView, profile);
  reading('timing', 'Phases per chunk', views.timingView, timing);
  reading('file', 'Its run file, as last given', runFileView, runFileIn);
  reading('events', 'The last 1,000 events, newest first', z.array(views.eventView), ({ store }) =>
    store.events(1000).map((event) => ({ ...event, at: new Date(event.at).toISOString() })),
  );
}
