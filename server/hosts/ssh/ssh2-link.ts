import { Duplex } from 'node:stream';
import ssh2, { type AuthenticationType, type Client, type NextAuthHandler, type ServerHostKeyAlgorithm } from 'ssh2';
import { messageOf } from '../../model/errors';
import { type Ask, type Channel, HostError, type Link, LoginError, refusal } from '../link';
import { type Insist, type Way, waysToLogIn } from './credentials';
import { checkHostKey, type KnownKey } from './known-hosts';
import { Patience } from './patience';
import type { SshSettings } from './settings';
import { startSsh } from './ssh-process';

const hostKeyAlgorithms: ServerHostKeyAlgorithm[] = [
  'ssh-ed25519',
  'ecdsa-sha2-nistp256',
  'ecdsa-sha2-nistp384',
  'ecdsa-sha2-nistp521',
  'rsa-sha2-512',
  'rsa-sha2-256',
  'ssh-rsa',
];

/** A host has several keys, so ask first for a kind that known_hosts has. */
function preferKnown(known: readonly KnownKey[]): ServerHostKeyAlgorithm[] {
  const isKnown = (algorithm: string) => known.some(({ type }) => type === algorithm.replace(/^rsa-.*/, 'ssh-rsa'));
  return hostKeyAlgorithms.toSorted((a, b) => Number(isKnown(b)) - Number(isKnown(a)));
}

/** ssh2 and the host have no algorithm in common. */
export class HandshakeError extends HostError {}

/** Asks the server what it takes, and then tries each such way once. A site may want two, one after the other. */
function authHandler(username: string, ways: Way[], fail: (error: unknown) => void) {
  const choose = async (offered: readonly AuthenticationType[]) => {
    for (let i; (i = ways.findIndex(({ method }) => offered.includes(method))) >= 0; ) {
      const prepared = await ways.splice(i, 1)[0]?.prepare();
      if (prepared) return prepared;
    }
    return false;
  };
  return (offered: AuthenticationType[] | null, _partial: boolean, next: NextAuthHandler) => {
    if (offered === null) next({ type: 'none', username });
    // ssh2's types leave out the `false` that ends the login.
    else choose(offered).then((method) => next(method as Parameters<NextAuthHandler>[0]), fail);
  };
}

function openChannel(client: Client, command: string): Promise<Channel | null> {
  return new Promise((resolve, reject) => {
    const timer = setTimeout(() => reject(new HostError('The host did not open a session within 30 s.')), 30_000);
    client.exec(command, (error, stream) => {
      clearTimeout(timer);
      if (error)
        return /channel open failure/i.test(error.message) ? resolve(null) : reject(new HostError(error.message));
      stream.stderr.resume();
      resolve({ input: stream, output: stream, close: () => stream.close() });
    });
  });
}

export async function connectWithSsh2(settings: SshSettings, known: KnownKey[], ask: Ask | null): Promise<Link> {
  const place = `${settings.user}@${settings.host}`;
  const client = new ssh2.Client();
  let fail: (error: unknown) => void = () => {};
  const ended = new Promise<HostError>((resolve) => {
    fail = (error) => resolve(error instanceof HostError ? error : new HostError(messageOf(error)));
  });
  const patience = new Patience(() => fail(new HostError(`${place} cannot be reached: it does not answer.`)));
  const over = new AbortController();
  const patientAsk = ask && patience.excusing(ask);
  const insist: Insist | null =
    patientAsk &&
    (async (question) => {
      const answer = await patientAsk(question, over.signal);
      if (answer === null) throw new LoginError(`The login to ${place} was cancelled.`);
      return answer;
    });
  const approve = insist && (async (text: string) => (await insist({ kind: 'host-key', text })) === 'yes');

  const proxy = settings.proxy === null ? null : await startSsh(`exec ${settings.proxy}`, place, patientAsk);
  void proxy?.ended.then(fail);
  void ended.then(() => {
    over.abort();
    patience.end();
    client.destroy();
    proxy?.stop();
  });
  const lose = (error: HostError) => void (proxy ? proxy.explain(error).then(fail) : fail(error));
  client.on('close', () => lose(new HostError(`The connection to ${place} was lost.`)));
  client.on('error', ({ level, message }) => {
    // After a failure of the agent, ssh2 goes on to the next way of logging in.
    if (level === 'agent') return;
    if (level === 'client-authentication') fail(refusal(place, ask !== null));
    else if (/no matching/.test(message)) fail(new HandshakeError(`${message}. Try "transport: openssh".`));
    else lose(new HostError(`${place} cannot be reached: ${message}`));
  });
  const ready = new Promise<null>((resolve) => client.on('ready', () => resolve(null)));
  client.connect({
    ...(proxy
      ? { sock: Duplex.from({ readable: proxy.process.stdout, writable: proxy.process.stdin }) }
      : { host: settings.host, port: settings.port }),
    username: settings.user,
    authHandler: authHandler(settings.user, await waysToLogIn(settings, insist, fail), fail),
    algorithms: { serverHostKey: preferKnown(known) },
    hostVerifier: (key: Buffer, verify: (trusted: boolean) => void) =>
      void checkHostKey(key, known, settings, approve).then(() => {
        // The key is shown again whenever the session's keys are renewed.
        known.push({ type: '', base64: key.toString('base64'), marker: null, file: '' });
        verify(true);
      }, fail),
    readyTimeout: 0,
    // A link that stops without closing, as when a laptop sleeps, is noticed within 40 s.
    keepaliveInterval: 10_000,
    keepaliveCountMax: 3,
  });
  const error = await Promise.race([ready, ended]);
  if (error) throw error;
  patience.end();
  client.setNoDelay(true);
  return {
    transport: 'ssh2',
    open: (command) => openChannel(client, command),
    closed: ended.then(({ message }) => message),
    close: () => fail(new HostError('The connection was closed.')),
  };
}
