import { createReadStream } from 'node:fs';
import { stat } from 'node:fs/promises';
import { basename } from 'node:path';
import { Readable } from 'node:stream';
import { setTimeout as pause } from 'node:timers/promises';
import type { OpenAPIHono } from '@hono/zod-openapi';
import { z } from 'zod';
import type { Engine } from '../engine/engine';
import { clean, cleanable, removeRun } from '../engine/runs/removal';
import { runView } from '../engine/views/run';
import { collectionView, collectRequest, previewView } from '../model/run/collection';
import { UserError } from '../model/errors';
import { parseDuration } from '../model/units';
import { runView as runSchema } from '../model/api/views';
import type { Access } from './access';
import { body, get, post } from './describe';
import { params } from './run-routes';

const outputParams = params.extend({ name: z.string() });

export function addCollectRoutes(app: OpenAPIHono, engine: Engine, access: Access): void {
  const { collector } = engine;
  const optional = <Schema extends z.ZodType>(schema: Schema) => ({ ...body(schema), required: false });

  app.openapi(
    post('/api/runs/{id}/collect', 'Stores the wish to fetch and merge its outputs', collectionView, {
      params,
      body: optional(collectRequest),
    }),
    (c) => {
      const tracked = engine.find(c.req.valid('param').id);
      collector.request(tracked, c.req.valid('json'));
      return c.json(collector.view(tracked), 200);
    },
  );

  const query = z.object({
    settle: z.literal('true').optional().describe('Answer when the collection has ended, or after a moment'),
  });
  app.openapi(
    get('/api/runs/{id}/collection', 'How far collecting has got, and its results and gaps', collectionView, {
      params,
      query,
    }),
    async (c) => {
      const tracked = engine.find(c.req.valid('param').id);
      const isUnderWay = () => tracked.run.collection.request !== null || collector.isMerging(tracked);
      for (let turn = 0; c.req.valid('query').settle && turn < 50 && isUnderWay(); turn++) await pause(5);
      return c.json(collector.view(tracked), 200);
    },
  );

  app.openapi(
    get('/api/runs/{id}/outputs/{name}/preview', 'A slice of an array, or the first rows of a table', previewView, {
      params: outputParams,
    }),
    async (c) => {
      const { id, name } = c.req.valid('param');
      return c.json(await collector.preview(engine.find(id), name), 200);
    },
  );

  app.openapi(
    post(
      '/api/runs/{id}/outputs/{name}/link',
      'A link to a merged file, which works once and for a minute',
      z.object({ url: z.string() }),
      { params: outputParams },
    ),
    (c) => {
      const { id, name } = c.req.valid('param');
      const result = engine.find(id).run.collection.results.find((one) => one.name === name && one.bytes !== null);
      if (!result) throw new UserError('not-found', `This run has no merged file "${name}". Collect it first.`);
      return c.json({ url: `/download/${access.newLink(result.path)}` }, 200);
    },
  );

  app.get('/download/:code', async (c) => {
    const path = access.follow(c.req.param('code'));
    const stats = path === null ? null : await stat(path).catch(() => null);
    if (path === null || !stats)
      throw new UserError('not-found', 'This link has been used, or its file is gone. Click Download again.');
    const name = encodeURIComponent(basename(path)).replace(/['()*]/g, '_');
    const headers = {
      'Content-Type': 'application/octet-stream',
      'Content-Length': String(stats.size),
      'Content-Disposition': `attachment; filename*=UTF-8''${name}`,
    };
    return c.body(Readable.toWeb(createReadStream(path)) as ReadableStream, 200, headers);
  });

  const files = z.strictObject({
    files: z.boolean().optional().describe('Also delete its folder and its fetched chunks; merged results stay'),
  });
  app.openapi(
    post('/api/runs/{id}/remove', 'Forgets a run', z.object({ id: z.string() }), { params, body: optional(files) }),
    async (c) => {
      const tracked = engine.find(c.req.valid('param').id);
      await removeRun(engine, tracked, c.req.valid('json').files === true);
      return c.json({ id: tracked.run.id }, 200);
    },
  );

  app.openapi(
    get('/api/cleanable', 'The collected runs whose folders could go', z.array(runSchema), {
      query: z.object({ olderThan: z.string().default('7d') }),
    }),
    (c) =>
      c.json(
        cleanable(engine, parseDuration(c.req.valid('query').olderThan)).map((tracked) =>
          runView(tracked, engine.home),
        ),
        200,
      ),
  );

  app.openapi(
    post('/api/runs/{id}/clean', "Deletes a collected run's folder and chunks", z.object({}), { params }),
    async (c) => {
      await clean(engine, engine.find(c.req.valid('param').id));
      return c.json({}, 200);
    },
  );
}
