/** What the user does to a run. */
import type { OpenAPIHono } from '@hono/zod-openapi';
import { z } from 'zod';
import { markDone, setMaxRunning } from '../engine/runs/actions';
import type { Engine } from '../engine/engine';
import { previewUpdate } from '../engine/launched/update';
import { runView } from '../engine/views/run';
import { actions } from '../model/attempt/states';
import * as views from '../model/api/views';
import { body, post } from './describe';
import { params } from './run-routes';

export function addActionRoutes(app: OpenAPIHono, engine: Engine): void {
  for (const action of actions) {
    const request = { ...body(action === 'resume' ? views.resumeRequest : views.actionRequest), required: false };
    app.openapi(
      post(
        `/api/runs/{id}/${action}`,
        `Stores a ${action}, which is then carried out on the cluster`,
        views.actionResult,
        { params, body: request },
      ),
      async (c) => c.json(await engine.act(engine.find(c.req.valid('param').id), action, c.req.valid('json')), 200),
    );
  }

  app.openapi(
    post('/api/runs/{id}/done', 'Marks chunks done by hand', views.actionResult, {
      params,
      body: body(views.actionRequest.required()),
    }),
    async (c) => {
      const tracked = engine.find(c.req.valid('param').id);
      const cluster = engine.cluster(tracked.run.cluster);
      const result = await cluster.connection.onBehalf(() => markDone(tracked, cluster.host, c.req.valid('json').only));
      cluster.attend();
      return c.json(result, 200);
    },
  );

  const limit = z.strictObject({ maxRunning: z.number().int().min(1).max(1_000_000).nullable() });
  app.openapi(
    post('/api/runs/{id}/throttle', 'Changes how many jobs run at once', views.runView, { params, body: body(limit) }),
    (c) => {
      const tracked = engine.find(c.req.valid('param').id);
      setMaxRunning(tracked, c.req.valid('json').maxRunning);
      engine.cluster(tracked.run.cluster).attend();
      return c.json(runView(tracked, engine.home), 200);
    },
  );

  app.openapi(
    post('/api/runs/{id}/changes', 'What a corrected run file would change', z.array(z.string()), {
      params,
      body: body(views.runFileSource),
    }),
    async (c) =>
      c.json((await previewUpdate(engine, engine.find(c.req.valid('param').id), c.req.valid('json'))).changes, 200),
  );
}
