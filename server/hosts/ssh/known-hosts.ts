import { execFile } from 'node:child_process';
import { createHash } from 'node:crypto';
import { promisify } from 'node:util';
import type { SshSettings } from './settings';

export interface KnownKey {
  type: string;
  base64: string;
  revoked: boolean;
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
      const [, marker, type, base64] = /^(@revoked\s+)?[^#@\s]\S*\s+(\S+)\s+(\S+)/.exec(line) ?? [];
      return type && base64 ? [{ type, base64, revoked: marker !== undefined, file }] : [];
    });
  });
  return (await Promise.all(found)).flat();
}

export function fingerprint(key: Buffer): string {
  return `SHA256:${createHash('sha256').update(key).digest('base64').replace(/=+$/, '')}`;
}

/** Why the key that a host shows must be refused, or null if it is trusted. */
export function distrust(key: Buffer, known: readonly KnownKey[], settings: SshSettings): string | null {
  const matching = known.filter(({ base64 }) => base64 === key.toString('base64'));
  if (matching.some(({ revoked }) => revoked)) return `The host key of ${settings.knownAs} has been revoked.`;
  if (matching.length > 0) return null;
  const earlier = known.find(({ revoked }) => !revoked);
  return earlier
    ? `The host key of ${settings.knownAs} has changed: it is now ${fingerprint(key)}. Someone may be intercepting the connection. ` +
        `If the site confirms the new key, remove the old one: ssh-keygen -R '${settings.knownAs}' -f '${earlier.file}'`
    : `The host key of ${settings.knownAs} (${fingerprint(key)}) is not in ${settings.knownHostsFiles[0]}. ` +
        'Log in once with ssh, and accept it there.';
}
