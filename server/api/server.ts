/** One process serves the pages, the API and the socket, and owns its home. */
import { once } from 'node:events';
import { chmodSync, mkdirSync, rmSync } from 'node:fs';
import { createServer, type Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import { hostname } from 'node:os';
import { getRequestListener } from '@hono/node-server';
import { createEngine } from '../engine/engine';
import { realEnvironment } from '../engine/environment';
import { UserError } from '../model/errors';
import type { Home } from '../system/paths';
import { writeAddress } from '../system/server-address';
import { tryLock } from '../system/sqlite';
import { Access } from './access';
import { createApp } from './app';
import { attachSocket } from './socket';

const defaultPort = 7420;

async function listen(server: Server, wanted: number | undefined): Promise<number> {
  const first = wanted ?? defaultPort;
  for (let port = first; port < Math.min(first + 200, 65_536); port++) {
    try {
      await once(server.listen(port, '127.0.0.1'), 'listening');
      return (server.address() as AddressInfo).port;
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== 'EADDRINUSE') throw error;
    }
  }
  throw new UserError(
    'bad-input',
    `Port ${first} and those after it are taken. Give another with --port, or 0 for any.`,
  );
}

/** Null when another server owns the home. */
export async function startServer(home: Home, port: number | undefined) {
  mkdirSync(home.root, { recursive: true, mode: 0o700 });
  chmodSync(home.root, 0o700);
  const unlock = tryLock(home.lock);
  if (!unlock) return null;
  rmSync(home.address, { force: true });

  const engine = createEngine(realEnvironment(home));
  engine.start();
  const access = new Access(engine.token);
  const stopRequests = new AbortController();
  const stop = () => stopRequests.abort();
  const listener = getRequestListener(createApp(engine, access, stop).fetch);
  const server = createServer((request, response) => void listener(request, response));
  const io = attachSocket(server, engine, access);
  const url = `http://127.0.0.1:${await listen(server, port)}`;
  writeAddress(home, { url, token: engine.token, pid: process.pid, host: hostname() });

  const stopped = once(stopRequests.signal, 'abort').then(async () => {
    // Lets the answer to a request to stop go out.
    await new Promise((resolve) => setTimeout(resolve, 50));
    void io.close();
    server.closeAllConnections();
    await engine.close();
    unlock();
    rmSync(home.address, { force: true });
  });
  return { http: server, stop, stopped };
}
