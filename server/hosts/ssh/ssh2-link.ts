import { readFile } from 'node:fs/promises';
import ssh2, { type AnyAuthMethod, type Client, type ServerHostKeyAlgorithm } from 'ssh2';
import type { SshTarget } from '../../model/cluster';
import { type Channel, HostError, type Link, LoginError } from '../link';
import { distrust, type KnownKey, knownKeys } from './known-hosts';
import { resolveSettings, type SshSettings } from './settings';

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

async function credentials({ user: username, identityFiles, agent }: SshSettings): Promise<AnyAuthMethod[]> {
  const files = await Promise.all(identityFiles.map((file) => readFile(file).catch(() => null)));
  const keys = files.flatMap((key): AnyAuthMethod[] =>
    key && !(ssh2.utils.parseKey(key) instanceof Error) ? [{ type: 'publickey', username, key }] : [],
  );
  return agent ? [...keys, { type: 'agent', username, agent }] : keys;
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

export async function connectWithSsh2(target: SshTarget): Promise<Link> {
  const settings = await resolveSettings(target);
  const [known, authHandler] = await Promise.all([knownKeys(settings), credentials(settings)]);
  const place = `${settings.user}@${settings.host}`;
  const client = new ssh2.Client();
  let failure: HostError | null = null;
  const ended = new Promise<HostError>((resolve) => {
    client.on('error', (error) => {
      // ssh2 goes on to the next way of logging in.
      if (error.level === 'agent') return;
      failure ??=
        error.level === 'client-authentication'
          ? new LoginError(
              `${place} accepted none of your keys. Load yours with ssh-add, or name it as "identityFile" in config.yaml.`,
            )
          : new HostError(`${place} cannot be reached: ${error.message}`);
      client.destroy();
      resolve(failure);
    });
    client.on('close', () => resolve(failure ?? new HostError(`The connection to ${place} was lost.`)));
  });
  const ready = new Promise<null>((resolve) => client.on('ready', () => resolve(null)));
  client.connect({
    host: settings.host,
    port: settings.port,
    username: settings.user,
    authHandler,
    algorithms: { serverHostKey: preferKnown(known) },
    hostVerifier: (key: Buffer) => {
      const reason = distrust(key, known, settings);
      if (reason) failure = new LoginError(reason);
      return reason === null;
    },
    readyTimeout: 30_000,
    // A link that stops without closing, as when a laptop sleeps, is noticed within 40 s.
    keepaliveInterval: 10_000,
    keepaliveCountMax: 3,
  });
  const error = await Promise.race([ready, ended]);
  if (error) throw error;
  client.setNoDelay(true);
  return {
    open: (command) => openChannel(client, command),
    closed: ended.then(({ message }) => message),
    close: () => client.destroy(),
  };
}
