import { execFile } from 'node:child_process';
import { createHash } from 'node:crypto';
import { appendFile, mkdir } from 'node:fs/promises';
import { dirname } from 'node:path';
import { promisify } from 'node:util';
import { quote } from '../../model/text';
import { LoginError, logInHint } from '../link';
import type { SshSettings } from './settings';

export interface KnownKey {
  type: string;
  base64: string;
  /** `@revoked` or `@cert-authority`; neither is a trusted key of the host. */
  marker: string | null;
  file: string;
}

/** `ssh-keygen -F` also finds hashed and wildcard entries. */
export async function knownKeys({ knownHostsFiles, knownAs }: SshSettings): Promise<KnownKey[]> {
  const found = knownHostsFiles.map(async (file) => {
    const { stdout } = await promisify(execFile)('ssh-keygen', ['-F', knownAs, '-f', file], { timeout: 15_000 }).catch(
      () => ({
        stdout: '',
      }),
    );
    return stdout.split('\n').flatMap((line) => {
      const [, marker, type, base64] = /^(?:(@\S+)\s+)?[^#@\s]\S*\s+(\S+)\s+(\S+)/.exec(line) ?? [];
      return type && base64 ? [{ type, base64, marker: marker ?? null, file }] : [];
    });
  });
  return (await Promise.all(found)).flat();
}

function fingerprint(key: Buffer): string {
  return `SHA256:${createHash('sha256').update(key).digest('base64').replace(/=+$/, '')}`;
}

/** Resolves if the key that a host shows is known or approved. A changed key is never put to the user. */
export async function checkHostKey(
  key: Buffer,
  known: readonly KnownKey[],
  { knownAs, knownHostsFiles: [file = ''], acceptsNewHosts }: SshSettings,
  approve: ((text: string) => Promise<boolean>) | null,
): Promise<void> {
  const matching = known.filter(({ base64 }) => base64 === key.toString('base64'));
  if (matching.some(({ marker }) => marker === '@revoked'))
    throw new LoginError(`The host key of ${knownAs} has been revoked.`);
  if (matching.some(({ marker }) => !marker)) return;
  const earlier = known.find(({ marker }) => !marker);
  if (earlier) throw changedKey(knownAs, fingerprint(key), earlier.file);

  const type = key.toString('latin1', 4, 4 + key.readUInt32BE(0));
  const question = `${knownAs} is new to this machine. Its ${type} key is\n${fingerprint(key)}`;
  if (!acceptsNewHosts && !(await approve?.(question))) {
    throw new LoginError(`The host key of ${knownAs} (${fingerprint(key)}) has not been approved. ${logInHint}`);
  }
  await mkdir(dirname(file), { recursive: true, mode: 0o700 });
  // The file's last line may lack its newline.
  await appendFile(file, `\n${knownAs} ${type} ${key.toString('base64')}\n`);
}

export const changedKey = (host: string, now: string, file: string) =>
  new LoginError(
    `The host key of ${host} has changed: it is now ${now}. Someone may be intercepting the connection. ` +
      `If the site confirms the new key, remove the old one: ssh-keygen -R ${quote(host)} -f ${quote(file)}`,
  );
