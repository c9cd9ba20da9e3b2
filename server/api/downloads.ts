import { createReadStream } from 'node:fs';
import { stat } from 'node:fs/promises';
import { basename } from 'node:path';
import { Readable } from 'node:stream';
import type { OpenAPIHono } from '@hono/zod-openapi';
import { UserError } from '../model/errors';
import type { Access } from './access';

export function addDownloads(app: OpenAPIHono, access: Access): void {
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
}
