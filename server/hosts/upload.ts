import { createReadStream } from 'node:fs';
import { readdir, realpath, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import tar from 'tar-stream';
import { badInput, messageOf } from '../model/errors';
import type { Upload } from '../model/run/run';
import { quote } from '../model/text';
import { mebibyte } from '../model/units';
import type { Host } from './host';

export type UploadEntry = Upload | { text: string; to: string; isProgram?: boolean };

// Small enough that a slow link ends a piece within its deadline.
const pieceBytes = 2 * mebibyte;

async function addPath(pack: tar.Pack, from: string, to: string, ancestors: string[]): Promise<void> {
  const stats = await stat(from);
  if (stats.isFile()) {
    const entry = pack.entry({ name: to, size: stats.size, mode: stats.mode & 0o777, mtime: stats.mtime });
    await pipeline(createReadStream(from), entry);
  } else if (stats.isDirectory()) {
    const real = await realpath(from);
    if (ancestors.includes(real)) throw new Error(`${from} links back to a folder that holds it`);
    if (to !== '') pack.entry({ name: to, type: 'directory' });
    for (const name of await readdir(from)) await addPath(pack, join(from, name), join(to, name), [...ancestors, real]);
  }
}

function archiveOf(entries: readonly UploadEntry[]): tar.Pack {
  const pack = tar.pack();
  const fill = async () => {
    for (const entry of entries) {
      if ('text' in entry) pack.entry({ name: entry.to, mode: entry.isProgram ? 0o755 : 0o644 }, entry.text);
      else await addPath(pack, entry.from, entry.to, []);
    }
    pack.finalize();
  };
  fill().catch((error: unknown) => pack.destroy(badInput(`An upload cannot be read: ${messageOf(error)}`)));
  return pack;
}

/** Copies files, folders and texts into a folder on the host. Links are followed. */
export async function upload(host: Host, folder: string, entries: readonly UploadEntry[]): Promise<void> {
  const enter = `mkdir -p ${quote(folder)} && cd ${quote(folder)}`;
  let held: Uint8Array[] = [];
  let heldBytes = 0;
  let isSplit = false;
  const send = async (script: string) => {
    await host.must(`${enter} && ${script}`, { input: Buffer.concat(held), timeoutMs: 300_000 });
    held = [];
    heldBytes = 0;
  };
  for await (const data of archiveOf(entries) as AsyncIterable<Uint8Array>) {
    held.push(data);
    heldBytes += data.length;
    if (heldBytes < pieceBytes) continue;
    await send(isSplit ? 'cat >>.upload.tar' : 'cat >.upload.tar');
    isSplit = true;
  }
  await send(isSplit ? 'cat .upload.tar - | tar -xmf - && rm .upload.tar' : 'tar -xmf -');
}
