// Only the owner gets in.
import { once } from 'node:events';
import { readFileSync, statSync, writeFileSync } from 'node:fs';
import { request } from 'node:http';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { io } from 'socket.io-client';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { Dashboard, waitFor } from '../support/dashboard';

const app = new Dashboard();
let id;
beforeAll(async () => {
  id = await app.submit({ name: 'secret-name', command: waitFor('never') });
  await app.until(id, (run) => run.counts.running === 1);
});
afterAll(() => app.close());

async function call(method, path, headers = {}, body = undefined) {
  const sent = request(app.server.url, { method, path, headers, agent: false });
  const [response] = await once(sent.end(body), 'response');
  return { status: response.statusCode, headers: response.headers, body: await text(response) };
}
const bearer = () => ({ authorization: `Bearer ${app.server.token}` });
const json = { 'content-type': 'application/json' };

test('no route answers or acts without the token, or for another origin or host', async () => {
  const { paths } = await app.api('/openapi.json');
  const routes = Object.entries(paths).flatMap(([path, methods]) =>
    Object.keys(methods).map((method) => [method.toUpperCase(), path.replace('{id}', id).replace(/\{\w+\}/g, '1')]),
  );
  expect(routes).toEqual(
    expect.arrayContaining([
      ['POST', `/api/runs/${id}/kill`],
      ['POST', '/api/stop'],
    ]),
  );
  const strangers = [
    [{}, 401],
    [{ authorization: 'Bearer wrong' }, 401],
    [{ cookie: `token=${app.server.token}` }, 401],
    [{ ...bearer(), origin: 'http://example.org' }, 403],
    [{ ...bearer(), origin: 'http://127.0.0.1:1' }, 403],
    [{ ...bearer(), origin: 'null' }, 403],
    [{ ...bearer(), host: 'localhost.example.org' }, 403],
  ];
  for (const [method, path] of [...routes, ['GET', '/api/openapi.json'], ['GET', '/%61pi/runs']]) {
    if (path === '/api/session') continue;
    for (const [headers, status] of strangers) {
      const answer = await call(method, path, headers);
      expect([method, path, answer.status, Object.keys(JSON.parse(answer.body))]).toEqual([
        method,
        path,
        status,
        ['error'],
      ]);
      expect(answer.headers['access-control-allow-origin']).toBeUndefined();
    }
  }
  expect(await app.api('/runs')).toMatchObject([{ id, counts: { running: 1 }, pending: 0 }]);
});

test('the pages hold no data, and lead to no other file', async () => {
  const page = await call('GET', `/runs/${id}`);
  expect([page.status, page.body.includes('secret-name'), page.body.includes(app.server.token)]).toEqual([
    200,
    false,
    false,
  ]);
  expect(page.headers['content-security-policy']).toContain("frame-ancestors 'none'");
  for (const path of ['/../package.json', '/%2e%2e/package.json', '/..%2fpackage.json'])
    expect([400, 404]).toContain((await call('GET', path)).status);
});

test('a tunnel on another port works', async () => {
  expect(
    (await call('GET', '/api/runs', { ...bearer(), host: 'localhost:9000', origin: 'http://localhost:9000' })).status,
  ).toBe(200);
});

test.each(['websocket', 'polling'])('the socket, over %s, admits only the owner', async (transport) => {
  const outcome = (token, extraHeaders = {}) => {
    const socket = io(app.server.url, { transports: [transport], auth: { token }, extraHeaders, reconnection: false });
    const settled = new Promise((resolve) =>
      socket.on('connect', () => resolve('in')).on('connect_error', () => resolve('out')),
    );
    return settled.finally(() => socket.close());
  };
  const { token } = app.server;
  const outcomes = [
    outcome(token),
    outcome(undefined),
    outcome('wrong'),
    outcome([token]),
    outcome(token, { origin: 'http://example.org' }),
  ];
  expect(await Promise.all(outcomes)).toEqual(['in', 'out', 'out', 'out', 'out']);
});

test("an address's code works once, and only from the page itself", async () => {
  const address = await app.address();
  expect(address).not.toContain(app.server.token);
  const trade = (headers = {}) =>
    call('POST', '/api/session', { ...json, ...headers }, JSON.stringify({ code: address.split('code=')[1] }));
  expect((await trade({ origin: 'http://example.org' })).status).toBe(403);
  expect(JSON.parse((await trade()).body)).toEqual({ token: app.server.token });
  expect((await trade()).status).toBe(401);
});

test('a request that cannot be understood does nothing', async () => {
  const kill = (headers, body) => call('POST', `/api/runs/${id}/kill`, { ...bearer(), ...headers }, body);
  expect((await kill({ 'content-type': 'application/x-www-form-urlencoded' }, '{"only":"2"}')).status).toBe(400);
  for (const body of ['{"olny":"1"}', '{"only":""}', '{"only":"2"}', '{'])
    expect((await kill(json, body)).status).toBe(400);
  expect((await kill({ ...json, 'content-length': 11 * 1024 ** 2 }, '{}')).status).toBe(413);
  expect((await app.run(id)).pending).toBe(0);
  for (const headers of [{}, json]) {
    expect(JSON.parse((await call('POST', `/api/runs/${id}/hold`, { ...bearer(), ...headers })).body)).toEqual({
      reached: 0,
      skipped: 1,
    });
  }
});

test('a socket message over the limit ends that socket', async () => {
  const socket = io(app.server.url, {
    transports: ['websocket'],
    auth: { token: app.server.token },
    reconnection: false,
  });
  await new Promise((resolve) => socket.on('disconnect', resolve).emit('watch', 'x'.repeat(10_001)));
  expect(await app.api('/runs')).toMatchObject([{ id }]);
});

test("no download leads out of a run's results", async () => {
  const runFile = { name: 'small', outputs: { t: 't.csv' }, command: `printf 'v\\n1\\n' >"$CHUNK_OUT/t.csv"` };
  for (const outputs of [{ t: '../run.json' }, { t: '/etc/passwd' }, { '../t': 't.csv' }])
    await expect(app.submit({ ...runFile, outputs })).rejects.toThrow(/inside \$CHUNK_OUT|becomes a file's name/);
  const { id: small, folder } = await app.rested(await app.submit(runFile));
  await app.json('collect', small);
  const link = (name) => call('POST', `/api/runs/${small}/outputs/${name}/link`, bearer());
  for (const name of ['..%2F..%2Fserver.json', '%2Fetc%2Fpasswd', 'chunks', 't.csv%00'])
    expect([(await link(name)).status, (await call('GET', `/download/${name}`)).status]).toEqual([404, 404]);
  const { url } = JSON.parse((await link('t')).body);
  expect([(await call('GET', url)).body, (await call('GET', url)).status]).toEqual(['v\n1\n', 404]);

  // A run folder describes itself, and someone else may have written that.
  await app.json('remove', small);
  const described = join(folder, '_chunkwatch/run.json');
  writeFileSync(described, readFileSync(described, 'utf8').replace('"t.csv"', '"../../../../../../../server.json"'));
  expect(await app.cli('adopt', folder)).toMatchObject({ code: 2, stderr: expect.stringContaining('is damaged') });
});

test('the home and the token are private', () => {
  expect([app.home, join(app.home, 'server.json')].map((path) => statSync(path).mode & 0o777)).toEqual([0o700, 0o600]);
});
