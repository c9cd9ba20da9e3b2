import { serveStatic } from '@hono/node-server/serve-static';
import type { OpenAPIHono } from '@hono/zod-openapi';
import { packageFile } from '../system/paths';

export function addPages(app: OpenAPIHono): void {
  // The export has one page for all runs; it reads the id from the address.
  const rewriteRequestPath = (requested: string) => {
    const path = requested.replace(/^\/runs\/(?!new\b)[^/]+?(?=\.txt$|\/|$)/, '/runs/_');
    return path === '/' || /\.\w+$/.test(path) ? path : `${path}.html`;
  };
  app.use(async (c, next) => {
    await next();
    c.header('Cache-Control', c.req.path.startsWith('/_next/static/') ? 'max-age=31536000, immutable' : 'no-cache');
  });
  app.get('*', serveStatic({ root: packageFile('out'), rewriteRequestPath }));
}
