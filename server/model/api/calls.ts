/** What a call to a route takes and gives, and the request that it becomes. Shared by the pages and the commands. */
import type { z } from 'zod';
import type { RouteName, Routes } from './routes';

export type { RouteName };

type ParamsOf<Route> = Route extends { params: infer Schema } ? { params: z.input<Schema> } : { params?: never };

/** An optional value may also be null, which leaves it out. */
type QueryValues<Query> = { [Key in keyof Query]: undefined extends Query[Key] ? Query[Key] | null : Query[Key] };

type QueryOf<Route> = Route extends { query: infer Schema }
  ? Partial<z.input<Schema>> extends z.input<Schema>
    ? { query?: QueryValues<z.input<Schema>> }
    : { query: QueryValues<z.input<Schema>> }
  : { query?: never };

type BodyOf<Route> = Route extends { body: infer Schema }
  ? Route extends { bodyIsOptional: true }
    ? { body?: z.input<Schema> }
    : { body: z.input<Schema> }
  : { body?: never };

export type InputOf<Name extends RouteName> = ParamsOf<Routes[Name]> & QueryOf<Routes[Name]> & BodyOf<Routes[Name]>;

export type ResultOf<Name extends RouteName> = z.output<Routes[Name]['result']>;

/** The arguments after a route's name. The input may be left out when no part of it is required. */
export type CallArguments<Name extends RouteName> =
  Record<never, never> extends InputOf<Name> ? [input?: InputOf<Name>] : [input: InputOf<Name>];

interface AnyInput {
  params?: Record<string, string | number>;
  query?: Record<string, string | number | string[] | null | undefined>;
  body?: unknown;
}

interface HttpRequest {
  method: 'GET' | 'POST';
  /** From /api on, with the query. */
  path: string;
  json: string | undefined;
}

export function splitRouteName(name: RouteName): Pick<HttpRequest, 'method' | 'path'> {
  return { method: name.startsWith('GET') ? 'GET' : 'POST', path: `/api${name.slice(name.indexOf('/'))}` };
}

export function requestFor<Name extends RouteName>(name: Name, ...input: CallArguments<Name>): HttpRequest;
export function requestFor(name: RouteName, input: unknown = {}): HttpRequest {
  const { params = {}, query = {}, body } = input as AnyInput;
  const { method, path } = splitRouteName(name);
  const filled = path.replace(/\{(\w+)\}/g, (_, key: string) => encodeURIComponent(String(params[key])));
  const given = Object.entries(query).flatMap(([key, value]) => [value ?? []].flat().map((one) => [key, String(one)]));
  return {
    method,
    path: given.length > 0 ? `${filled}?${new URLSearchParams(given)}` : filled,
    json: body === undefined ? undefined : JSON.stringify(body),
  };
}
