import { spawn } from 'node:child_process';
import { setFlagsFromString } from 'node:v8';
import { messageOf, UserError } from '../model/errors';
import { homeAt } from '../system/paths';
import { awaitServer, runningServer, type StartMessage } from './client';
import { tell } from './output';
import { freshAddress } from './url';

export interface ServeFlags {
  port?: number;
  open: boolean;
  background?: boolean;
}

export function openBrowser(address: string): void {
  const hasScreen = process.platform === 'darwin' || process.env.DISPLAY || process.env.WAYLAND_DISPLAY;
  const opener =
    process.platform === 'darwin' ? 'open' : process.env.WSL_DISTRO_NAME ? 'wslview' : hasScreen && 'xdg-open';
  if (!opener) return;
  spawn(opener, [address], { detached: true, stdio: 'ignore' })
    .on('error', () => tell('No browser could be opened; open the address above.'))
    .unref();
}

/** Null when a server runs already. */
async function start(port: number | undefined) {
  if (await runningServer()) return null;
  // Left alone, V8 lets the heap of a large run grow to several times what is in use.
  // Its space for new objects thus stays so small that helper threads cost more than they save, above all on a busy machine.
  setFlagsFromString('--heap-growing-percent=10 --semi-space-growth-factor=1 --no-parallel-scavenge');
  const { startServer } = await import('../api/server');
  const server = await startServer(homeAt(), port);
  if (server) for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.once(signal, server.stop);
  return server;
}

async function serveInBackground(): Promise<void> {
  const send = (message: StartMessage) => new Promise((resolve) => process.send?.(message, resolve));
  const server = await start(undefined).catch(async (error: unknown) => {
    await send({ error: { code: error instanceof UserError ? error.code : 'internal', message: messageOf(error) } });
    throw error;
  });
  await send({ error: null });
  await server?.stopped;
}

export async function serve(flags: ServeFlags, withExample: boolean): Promise<void> {
  if (flags.background) return serveInBackground();
  const server = await start(flags.port);
  try {
    const client = await awaitServer(homeAt());
    const page = withExample ? `/runs/${(await client.call('POST /demo')).id}` : '/';
    const address = await freshAddress(client, page);
    tell(
      server
        ? 'chunkwatch is running; Ctrl-C stops it, and jobs go on. Open:'
        : `chunkwatch is already running (process ${client.address.pid}). Open:`,
    );
    process.stdout.write(`${address}\n`);
    // With a code of its own, so that the printed one still works.
    if (flags.open) openBrowser(await freshAddress(client, page));
  } catch (error) {
    server?.stop();
    throw error;
  } finally {
    await server?.stopped;
  }
}
