import { isAbsolute } from 'node:path';
import type { OpenAPIHono } from '@hono/zod-openapi';
import { z } from 'zod';
import { adoptByPattern } from '../engine/adopt';
import type { Engine } from '../engine/engine';
import { failureGroups, runView } from '../engine/views/run';
import { profile, timing } from '../engine/views/timing';
import { chunkView } from '../engine/views/chunks';
import { actions } from '../model/states';
import { parseDuration } from '../model/units';
import * as views from '../model/views';
import { packageFile } from '../system/paths';
import { body, gives, post } from './describe';

export const runParams = z.object({ id: z.string().describe("A run's id, or a name for the newest run of that name") });

const submitRequest = z.strictObject({
  file: z.string().refine(isAbsolute, 'must be an absolute path').describe('A run file on the machine of the server'),
  cluster: z.string().optional(),
});

const adoptRequest = z.strictObject({
  jobs: z.string().min(1).describe('A name with * and ?, or the id of an array'),
  since: z.string().optional().describe('How far to look back; 2d by default'),
  cluster: z.string().optional(),
});

export function addRunRoutes(app: OpenAPIHono, engine: Engine): void {
  const request = { params: runParams };

  app.openapi({ method: 'get', path: '/api/runs', ...gives('All runs, newest first', z.array(views.runView)) }, (c) =>
    c.json(
      engine.runs().map((tracked) => runView(tracked, engine.home)),
      200,
    ),
  );

  app.openapi(
    {
      method: 'post',
      path: '/api/runs',
      request: { body: body(submitRequest) },
      ...gives('Starts a run', views.runView),
    },
    async (c) => {
      const { file, cluster } = c.req.valid('json');
      return c.json(runView(await engine.submit(file, cluster), engine.home), 200);
    },
  );

  app.openapi(
    post('/api/adopt', 'Makes a run of jobs that exist already', views.runView, { body: body(adoptRequest) }),
    async (c) => {
      const { jobs, since, cluster } = c.req.valid('json');
      const tracked = await adoptByPattern(
        engine,
        jobs,
        since === undefined ? undefined : parseDuration(since),
        cluster,
      );
      return c.json(runView(tracked, engine.home), 200);
    },
  );

  app.openapi(
    { method: 'post', path: '/api/demo', ...gives('Starts the example on this machine', views.runView) },
    async (c) =>
      c.json(runView(await engine.submit(packageFile('examples', 'fractal', 'run.yaml'), 'local'), engine.home), 200),
  );

  app.openapi(
    {
      method: 'get',
      path: '/api/runs/{id}',
      request: { ...request, query: z.object({ chunks: z.enum(['true', 'false']).optional() }) },
      ...gives('One run, with every chunk if asked', views.runView),
    },
    (c) => {
      const tracked = engine.find(c.req.valid('param').id);
      const withChunks = c.req.valid('query').chunks === 'true';
      const chunks = withChunks ? Array.from(tracked.cells, (_, i) => chunkView(tracked, i + 1)) : undefined;
      return c.json({ ...runView(tracked, engine.home), chunks }, 200);
    },
  );

  app.openapi(
    { method: 'get', path: '/api/runs/{id}/grid', request, ...gives("Every chunk's state", views.gridView) },
    (c) => c.json(engine.publisher.snapshot(engine.find(c.req.valid('param').id)), 200),
  );

  app.openapi(
    {
      method: 'get',
      path: '/api/runs/{id}/failures',
      request,
      ...gives('Failed chunks, by cause', z.array(views.failureGroup)),
    },
    (c) => c.json(failureGroups(engine.find(c.req.valid('param').id)), 200),
  );

  app.openapi(
    { method: 'get', path: '/api/runs/{id}/profile', request, ...gives('Time per phase', views.profileView) },
    (c) => c.json(profile(engine.find(c.req.valid('param').id)), 200),
  );

  app.openapi(
    { method: 'get', path: '/api/runs/{id}/timing', request, ...gives('Phases per chunk', views.timingView) },
    (c) => c.json(timing(engine.find(c.req.valid('param').id)), 200),
  );

  for (const action of actions) {
    const schema = action === 'resume' ? views.resumeRequest : views.actionRequest;
    app.openapi(
      {
        method: 'post',
        path: `/api/runs/{id}/${action}`,
        request: { ...request, body: { ...body(schema), required: false } },
        ...gives(`Stores a ${action}, which is then carried out on the cluster`, views.actionResult),
      },
      async (c) => c.json(await engine.act(engine.find(c.req.valid('param').id), action, c.req.valid('json')), 200),
    );
  }
}
