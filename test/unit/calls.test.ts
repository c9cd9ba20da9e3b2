import { expect, test } from 'vitest';
import { requestFor } from '../../server/model/api/calls';
import { routes } from '../../server/model/api/routes';
import type { Route } from '../../server/model/api/routes/route';

test.each(Object.entries<Route>(routes))('%s declares the parameters of its path', (name, { params }) => {
  const inPath = [...name.matchAll(/\{(\w+)\}/g)].map((match) => match[1]);
  expect(Object.keys(params?.shape ?? {})).toEqual(inPath);
});

test('only the trade of a code needs no token', () => {
  const open = Object.entries<Route>(routes).filter(([, route]) => route.isOpen);
  expect(open.map(([name]) => name)).toEqual(['POST /session']);
});

test('a call escapes its values, and leaves out those that are not given', () => {
  const params = { id: 'a/b {index}?', index: 3 };
  const query = { attempt: null, from: 0, to: undefined };
  expect(requestFor('GET /runs/{id}/chunks/{index}/log', { params, query })).toEqual({
    method: 'GET',
    path: '/api/runs/a%2Fb%20%7Bindex%7D%3F/chunks/3/log?from=0',
    json: undefined,
  });
  expect(requestFor('GET /jobs', { query: { cluster: 'a&b' } }).path).toBe('/api/jobs?cluster=a%26b');
});

test('a body is sent as JSON', () => {
  expect(requestFor('POST /session', { body: { code: 'x' } })).toEqual({
    method: 'POST',
    path: '/api/session',
    json: '{"code":"x"}',
  });
});
