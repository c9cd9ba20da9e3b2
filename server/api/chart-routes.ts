import type { OpenAPIHono } from '@hono/zod-openapi';
import { z } from 'zod';
import type { Engine } from '../engine/engine';
import { against, chunksAsCsv, figureOfChunks } from '../engine/views/figures';
import { course } from '../engine/views/timing';
import { againstView, courseView, figureQuery, figureView } from '../model/api/chart-views';
import { get } from './describe';
import { params } from './run-routes';

export function addChartRoutes(app: OpenAPIHono, engine: Engine): void {
  app.openapi(get('/api/runs/{id}/course', 'The timeline, progress and memory', courseView, { params }), async (c) =>
    c.json(await course(engine.find(c.req.valid('param').id)), 200),
  );

  app.openapi(
    get('/api/runs/{id}/figure', 'One figure of every chunk', figureView, { params, query: figureQuery }),
    async (c) => c.json(await figureOfChunks(engine.find(c.req.valid('param').id), c.req.valid('query').figure), 200),
  );

  const query = figureQuery.extend({ axis: z.string(), series: z.string().optional().describe('Another axis') });
  app.openapi(
    get('/api/runs/{id}/against', "A figure's mean at each value of an axis", againstView, { params, query }),
    async (c) => {
      const { figure, axis, series } = c.req.valid('query');
      return c.json(await against(engine.find(c.req.valid('param').id), figure, axis, series), 200);
    },
  );

  app.openapi(
    get('/api/runs/{id}/csv', 'Every chunk with its figures, as a table', z.object({ text: z.string() }), { params }),
    async (c) => c.json({ text: await chunksAsCsv(engine.find(c.req.valid('param').id)) }, 200),
  );
}
