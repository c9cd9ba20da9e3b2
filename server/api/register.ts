/** Joins the table of routes to its handlers, with the checks and the OpenAPI description that follow from it. */
import type { OpenAPIHono, RouteConfig } from '@hono/zod-openapi';
import type { Context, Env } from 'hono';
import type { z } from 'zod';
import { splitRouteName } from '../model/api/calls';
import { type RouteName, type Routes, routes } from '../model/api/routes';
import type { Route } from '../model/api/routes/route';
import { errorView } from '../model/api/views';
import type { Handlers } from './handlers/handler';

type CheckedContext = Context<Env, string, { out: Record<'param' | 'query' | 'json', unknown> }>;

const json = (schema: z.ZodType) => ({ content: { 'application/json': { schema } } });

function describe(name: RouteName, route: Route): RouteConfig {
  const { method, path } = splitRouteName(name);
  return {
    method: method === 'GET' ? 'get' : 'post',
    path,
    ...(route.isOpen && { security: [] }),
    request: {
      params: route.params,
      query: route.query,
      body: route.body && { ...json(route.body), required: !route.bodyIsOptional },
    },
    summary: route.summary,
    responses: {
      200: { description: route.summary, ...json(route.result) },
      default: { description: 'An error', ...json(errorView) },
    },
  };
}

export function addRoutes(app: OpenAPIHono, handlers: Handlers<Routes>, isChosen: (route: Route) => boolean): void {
  for (const name of Object.keys(routes) as RouteName[]) {
    if (!isChosen(routes[name])) continue;
    // `Handlers` has matched each handler to its route; a loop over all of them cannot keep the pairs' types.
    const handle = handlers[name] as (request: Record<'params' | 'query' | 'body', unknown>) => unknown;
    app.openapi(describe(name, routes[name]), async (c: CheckedContext) => {
      const request = { params: c.req.valid('param'), query: c.req.valid('query'), body: c.req.valid('json') };
      return c.json(await handle(request), 200);
    });
  }
}
