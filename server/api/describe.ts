/** Shorthand for the OpenAPI description of a route. */
import type { RouteConfig } from '@hono/zod-openapi';
import type { z } from 'zod';
import { errorView } from '../model/api/views';

const json = <Schema extends z.ZodType>(schema: Schema) => ({ content: { 'application/json': { schema } } });

export const body = <Schema extends z.ZodType>(schema: Schema) => ({ ...json(schema), required: true });

export const gives = <Schema extends z.ZodType>(summary: string, schema: Schema) => ({
  summary,
  responses: {
    200: { description: summary, ...json(schema) },
    default: { description: 'An error', ...json(errorView) },
  },
});

const route =
  <Method extends 'get' | 'post'>(method: Method) =>
  <Schema extends z.ZodType, Request extends NonNullable<RouteConfig['request']>>(
    path: string,
    summary: string,
    schema: Schema,
    request: Request,
  ) => ({ method, path, request, ...gives(summary, schema) });

export const get = route('get');
export const post = route('post');
