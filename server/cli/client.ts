/** The commands' way to the server, which it starts in the background when none is running. */
import { fork } from 'node:child_process';
import { closeSync, mkdirSync, openSync } from 'node:fs';
import { request } from 'node:http';
import { text } from 'node:stream/consumers';
import { setTimeout as pause } from 'node:timers/promises';
import { type CallArguments, type ResultOf, type RouteName, requestFor } from '../model/api/calls';
import { type ErrorCode, UserError } from '../model/errors';
import type { ErrorView } from '../model/api/views';
import { type Home, homeAt, packageFile } from '../system/paths';
import { readAddress, type ServerAddress } from '../system/server-address';
import { hasTerminal, logIn } from './login';

/** What a server in the background tells the command that started it. */
export type StartMessage = { error: { code: ErrorCode; message: string } | null };

export class Client {
  constructor(readonly address: ServerAddress) {}

  /** In a terminal, a call that needs a login gets one, and is made again. */
  async call<Name extends RouteName>(name: Name, ...input: CallArguments<Name>): Promise<ResultOf<Name>> {
    try {
      return await this.callWithoutLogin(name, ...input);
    } catch (error) {
      if (!(error instanceof UserError && error.cluster && hasTerminal())) throw error;
      await logIn(this.callWithoutLogin.bind(this), error.cluster);
      return this.callWithoutLogin(name, ...input);
    }
  }

  // Not `fetch`, which gives up after five minutes and may go through a proxy.
  callWithoutLogin<Name extends RouteName>(name: Name, ...input: CallArguments<Name>): Promise<ResultOf<Name>> {
    const { method, path, json } = requestFor(name, ...input);
    const headers = { authorization: `Bearer ${this.address.token}`, 'content-type': 'application/json' };
    return new Promise((resolve, reject) => {
      const call = request(`${this.address.url}${path}`, { method, headers, agent: false }, (response) => {
        const parsed = text(response).then((answer) => {
          if (response.statusCode === 200) return JSON.parse(answer) as ResultOf<Name>;
          const { error } = JSON.parse(answer) as ErrorView;
          throw new UserError(error.code as ErrorCode, error.message, error.cluster);
        });
        resolve(parsed);
      });
      call.on('error', reject).end(json);
    });
  }
}

/** Null unless a server answers. */
export async function runningServer(home: Home = homeAt()): Promise<Client | null> {
  const address = readAddress(home);
  if (!address) return null;
  const client = new Client(address);
  return client.call('GET /clusters').then(
    () => client,
    () => null,
  );
}

/** For a server that holds the home's lock and is still starting. */
export async function awaitServer(home: Home): Promise<Client> {
  for (const deadline = Date.now() + 30_000; Date.now() < deadline; await pause(100)) {
    const client = await runningServer(home);
    if (client) return client;
  }
  throw new UserError('internal', `A server holds ${home.root} but does not answer. See ${home.log}.`);
}

function startInBackground(home: Home): Promise<void> {
  mkdirSync(home.root, { recursive: true, mode: 0o700 });
  const log = openSync(home.log, 'a', 0o600);
  const server = fork(packageFile('dist', 'cli.js'), ['serve', '--background'], {
    cwd: home.root,
    env: { ...process.env, CHUNKWATCH_HOME: home.root },
    detached: true,
    stdio: ['ignore', log, log, 'ipc'],
  });
  closeSync(log);
  return new Promise<void>((resolve, reject) => {
    server.once('message', ({ error }: StartMessage) =>
      error ? reject(new UserError(error.code, error.message)) : resolve(),
    );
    server.once('error', reject);
    server.once('disconnect', () => reject(new UserError('internal', `The server did not start. See ${home.log}.`)));
  }).finally(() => {
    if (server.connected) server.disconnect();
    server.unref();
  });
}

export async function connect(home: Home = homeAt()): Promise<Client> {
  const running = await runningServer(home);
  if (running) return running;
  await startInBackground(home);
  return awaitServer(home);
}

/** For commands that go on for long: a server that has died meanwhile is started again. */
export async function getPatiently<Name extends RouteName & `GET ${string}`>(
  link: { client: Client },
  name: Name,
  ...input: CallArguments<Name>
): Promise<ResultOf<Name>> {
  try {
    return await link.client.call(name, ...input);
  } catch (error) {
    if (error instanceof UserError) throw error;
    link.client = await connect();
    return link.client.call(name, ...input);
  }
}
