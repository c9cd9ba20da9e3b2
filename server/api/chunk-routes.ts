import type { OpenAPIHono } from '@hono/zod-openapi';
import { z } from 'zod';
import type { Engine } from '../engine/engine';
import { chunkDetail, chunkPage } from '../engine/views/chunks';
import { readLog, readScript } from '../engine/views/files';
import { causes, chunkStates } from '../model/attempt/states';
import * as views from '../model/api/views';
import { gives } from './describe';
import { params as runParams } from './run-routes';

const whole = z.coerce.number().int().min(0);
const params = runParams.extend({ index: whole });
const attempt = whole.optional().describe('The latest by default');

const pageQuery = z.object({
  offset: whole.default(0),
  limit: whole.max(1000).default(200),
  states: z
    .string()
    .transform((list) => list.split(','))
    .pipe(z.array(z.enum(chunkStates)))
    .optional()
    .describe('As in failed,killed'),
  cause: z.enum(causes).optional(),
  sort: z.string().default('index').describe('index, state, attempts, node, duration, memory, axis:NAME or phase:NAME'),
  order: z.enum(['asc', 'desc']).default('asc'),
});

export function addChunkRoutes(app: OpenAPIHono, engine: Engine): void {
  app.openapi(
    {
      method: 'get',
      path: '/api/runs/{id}/chunks',
      request: { params: runParams, query: pageQuery },
      ...gives('A page of chunks', views.chunkPage),
    },
    async (c) => c.json(await chunkPage(engine.find(c.req.valid('param').id), c.req.valid('query')), 200),
  );

  app.openapi(
    {
      method: 'get',
      path: '/api/runs/{id}/chunks/{index}',
      request: { params },
      ...gives('One chunk', views.chunkDetail),
    },
    (c) => {
      const { id, index } = c.req.valid('param');
      return c.json(chunkDetail(engine.find(id), index, engine.home), 200);
    },
  );

  app.openapi(
    {
      method: 'get',
      path: '/api/runs/{id}/chunks/{index}/log',
      request: { params, query: z.object({ attempt, from: whole.optional(), to: whole.optional() }) },
      ...gives('Up to 1 MB of a log from the byte `from`, or else the 64 kB before `to` or the end', views.logView),
    },
    async (c) => {
      const { id, index } = c.req.valid('param');
      return c.json(await readLog(engine, engine.find(id), index, c.req.valid('query')), 200);
    },
  );

  app.openapi(
    {
      method: 'get',
      path: '/api/runs/{id}/chunks/{index}/script',
      request: { params, query: z.object({ attempt }) },
      ...gives("The job script, the command, and what the scheduler wrote to the job's output", views.scriptView),
    },
    async (c) => {
      const { id, index } = c.req.valid('param');
      return c.json(await readScript(engine, engine.find(id), index, c.req.valid('query').attempt), 200);
    },
  );
}
