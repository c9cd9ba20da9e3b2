import { createReadStream } from 'node:fs';
import { stat } from 'node:fs/promises';
import { basename, relative, dirname } from 'node:path';
import { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import type { OpenAPIHono } from '@hono/zod-openapi';
import { pack } from 'tar-stream';
import { UserError } from '../model/errors';
import type { Access, Download } from './access';

/** A folder's files as a tar archive, which unpacks to that folder. */
function archiveOf({ path, members }: Download): Readable {
  const archive = pack();
  void (async () => {
    for (const member of members ?? []) {
      const { size, mtime } = await stat(member);
      await pipeline(createReadStream(member), archive.entry({ name: relative(dirname(path), member), size, mtime }));
    }
    archive.finalize();
  })().catch((error: Error) => archive.destroy(error));
  return Readable.from(archive, { objectMode: false });
}

export function addDownloads(app: OpenAPIHono, access: Access): void {
  app.get('/download/:code', async (c) => {
    const download = access.follow(c.req.param('code'));
    const stats = download && (await stat(download.path).catch(() => null));
    if (!download || !stats)
      throw new UserError('not-found', 'This link has been used, or its file is gone. Click Download again.');
    const { path, members } = download;
    const name = encodeURIComponent(basename(path) + (members ? '.tar' : '')).replace(/['()*]/g, '_');
    const headers = {
      'Content-Type': 'application/octet-stream',
      ...(!members && { 'Content-Length': String(stats.size) }),
      'Content-Disposition': `attachment; filename*=UTF-8''${name}`,
    };
    return c.body(
      Readable.toWeb(members ? archiveOf(download) : createReadStream(path)) as ReadableStream,
      200,
      headers,
    );
  });
}
