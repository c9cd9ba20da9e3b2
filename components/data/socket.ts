import { io, type Socket } from 'socket.io-client';
import type { ClientMessages, ServerMessages } from '@/server/model/api/messages';
import { token } from './session';
import { createStore } from './store';

export const connection = createStore<'opening' | 'up' | 'down'>('opening');

/** Until the socket is open, or has failed to open. */
export async function whileOpening(): Promise<void> {
  if (connection.get() !== 'opening') return;
  await new Promise<void>((resolve) => {
    const stop = connection.subscribe(() => connection.get() !== 'opening' && resolve(stop()));
  });
}

let shared: Socket<ServerMessages, ClientMessages> | undefined;

/** Made on first use, since there is no address to connect to while the pages are built. */
export function socket() {
  shared ??= io({
    auth: (send) => send({ token: token.get() }),
    transports: ['websocket'],
    autoConnect: false,
    reconnectionDelayMax: 3000,
  });
  return shared;
}

/** The server forgets a socket's wishes when it drops, so they are sent on every connection. */
export function whenConnected(send: () => void): () => void {
  if (socket().connected) send();
  socket().on('connect', send);
  return () => void socket().off('connect', send);
}
