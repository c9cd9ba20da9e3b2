/** Serves the pages from Next's development mode, on the port of the API. */
import { createServer, type IncomingMessage, type Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import next from 'next';
import { isOwnOrigin } from '../server/api/access';
import { packageFile } from '../server/system/paths';

/** A request from another site stays with the server, which refuses it. */
function isForNext({ url = '', headers }: IncomingMessage): boolean {
  return isOwnOrigin(headers.host, headers.origin) && !/^\/(?:api|download|socket\.io)\//.test(url);
}

function divert(event: 'request' | 'upgrade', from: Server, to: Server): void {
  const listeners = from.listeners(event);
  from.removeAllListeners(event);
  from.on(event, (request: IncomingMessage, ...rest: unknown[]) => {
    if (isForNext(request)) to.emit(event, request, ...rest);
    else for (const listener of listeners) Reflect.apply(listener, from, [request, ...rest]);
  });
}

/** Gives the port. */
export async function servePagesWithNext(server: Server): Promise<number> {
  const { address, port } = server.address() as AddressInfo;
  // It never listens. Given the real server, Next and socket.io would each close the other's sockets.
  const pages = createServer();
  const app = next({ dev: true, dir: packageFile(), hostname: address, port, httpServer: pages });
  const prepared = app.prepare();
  const handle = app.getRequestHandler();
  pages.on('request', (request, response) => void prepared.then(() => handle(request, response)));
  // Next takes sockets only after its first request. Until then, a page that is open must be made to try again.
  pages.on('upgrade', (_request, socket) => {
    if (pages.listenerCount('upgrade') === 1) socket.destroy();
  });
  divert('request', server, pages);
  divert('upgrade', server, pages);
  await prepared;
  // That first request, which also compiles the first page before a browser asks for it.
  await fetch(`http://${address}:${port}/`, { method: 'HEAD' });
  return port;
}
