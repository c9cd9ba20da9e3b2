import { OpenAPIHono } from '@hono/zod-openapi';
import type { MiddlewareHandler } from 'hono';
import { bodyLimit } from 'hono/body-limit';
import { compress } from 'hono/compress';
import { HTTPException } from 'hono/http-exception';
import { secureHeaders } from 'hono/secure-headers';
import type { Engine } from '../engine/engine';
import { badInput, type ErrorCode, UserError } from '../model/errors';
import { mebibyte } from '../model/units';
import { packageVersion } from '../system/paths';
import { type Access, isOwnOrigin } from './access';
import { addDownloads } from './downloads';
import { allHandlers } from './handlers';
import { addPages } from './pages';
import { addRoutes } from './register';

const statuses = {
  'bad-input': 400,
  unauthorized: 401,
  forbidden: 403,
  'not-found': 404,
  'too-large': 413,
  internal: 500,
  cluster: 502,
  'needs-login': 503,
} as const satisfies Record<ErrorCode, number>;

const limitTo = (maxSize: number, limit: string) =>
  bodyLimit({
    maxSize,
    onError() {
      throw new UserError('too-large', `The request is over the limit of ${limit}.`);
    },
  });

/** A body of another type would be passed over, and a kill meant for one chunk would then reach them all. */
const onlyJsonBodies: MiddlewareHandler = async (c, next) => {
  const hasBody = Number(c.req.header('content-length')) > 0 || c.req.header('transfer-encoding') !== undefined;
  if (!hasBody) c.req.raw.headers.delete('content-type');
  else if (!/^application\/json\b/i.test(c.req.header('content-type') ?? '')) {
    throw badInput('Send the body as JSON, with the header "Content-Type: application/json".');
  }
  await next();
};

export function createApp(engine: Engine, access: Access, stop: () => void): OpenAPIHono {
  const app = new OpenAPIHono({
    defaultHook(result) {
      if (result.success) return;
      throw badInput(
        result.error.issues.map(({ path, message }) => `${path.join('.') || 'request'}: ${message}`).join('; '),
      );
    },
  });
  app.onError((error, c) => {
    const known = error instanceof HTTPException && error.status < 500 ? badInput(error.message) : error;
    if (!(known instanceof UserError)) console.error(error);
    const { code, cluster } = known instanceof UserError ? known : new UserError('internal', '');
    return c.json({ error: { code, message: known.message, cluster } }, statuses[code]);
  });

  const own = ["'self'"];
  const inline = [...own, "'unsafe-inline'"];
  const policy = {
    defaultSrc: own,
    scriptSrc: inline,
    styleSrc: inline,
    imgSrc: [...own, 'data:'],
    frameAncestors: ["'none'"],
  };
  app.use(secureHeaders({ contentSecurityPolicy: policy, strictTransportSecurity: false }));
  app.use(async (c, next) => {
    if (!isOwnOrigin(c.req.header('host'), c.req.header('origin'))) {
      throw new UserError('forbidden', 'chunkwatch answers only its own pages, at 127.0.0.1 or localhost.');
    }
    await next();
  });

  const handlers = allHandlers(engine, access, stop);
  app.use('/api/session', limitTo(1024, '1 kB'));
  addRoutes(app, handlers, (route) => route.isOpen === true);

  app.use('/api/*', async (c, next) => {
    if (!access.admits(/^Bearer (.+)$/i.exec(c.req.header('authorization') ?? '')?.[1])) {
      throw new UserError('unauthorized', 'This needs the token of server.json, as "Authorization: Bearer TOKEN".');
    }
    c.header('Cache-Control', 'no-store');
    await next();
  });
  app.use('/api/*', onlyJsonBodies, limitTo(10 * mebibyte, '10 MB'));
  app.use('/api/runs/:id/grid', compress());

  addRoutes(app, handlers, (route) => !route.isOpen);
  app.openAPIRegistry.registerComponent('securitySchemes', 'token', { type: 'http', scheme: 'bearer' });
  app.doc31('/api/openapi.json', {
    openapi: '3.1.0',
    info: { title: 'chunkwatch', version: packageVersion() },
    security: [{ token: [] }],
  });
  app.all('/api/*', (c) => {
    throw new UserError('not-found', `There is no route ${c.req.method} ${c.req.path}. /api/openapi.json lists them.`);
  });

  addDownloads(app, access);
  addPages(app);
  return app;
}
