/** server.json: how commands find the server that owns a home. */
import { readFileSync, renameSync, writeFileSync } from 'node:fs';
import { hostname } from 'node:os';
import { UserError } from '../model/errors';
import type { Home } from './paths';

export interface ServerAddress {
  url: string;
  token: string;
  pid: number;
  host: string;
}

export function writeAddress(home: Home, address: ServerAddress): void {
  writeFileSync(`${home.address}.part`, `${JSON.stringify(address, null, 2)}\n`, { mode: 0o600 });
  renameSync(`${home.address}.part`, home.address);
}

/** Fails too when the id now belongs to another user, who must not be sent the token. */
function isOurProcess(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}

/** Null when no server runs. A home on NFS may belong to a server on another login node, which is an error. */
export function readAddress(home: Home): ServerAddress | null {
  let address: ServerAddress;
  try {
    // By hand, since loading a validator would be half of a command's start.
    address = JSON.parse(readFileSync(home.address, 'utf8')) as ServerAddress;
    if (!(address.url && address.token && address.host && address.pid > 0)) return null;
  } catch {
    return null;
  }
  if (address.host === hostname()) return isOurProcess(address.pid) ? address : null;
  throw new UserError(
    'cluster',
    `The server for ${home.root} runs on ${address.host} (process ${address.pid}). Use chunkwatch there: ssh ${address.host}. ` +
      `If it no longer runs, delete ${home.address}.`,
  );
}
