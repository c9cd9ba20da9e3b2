/** Copies outputs to this machine. A file gets its final name only when its size and checksum are the job's. */
import { once } from 'node:events';
import { createWriteStream } from 'node:fs';
import { mkdir, rename, rm, stat, writeFile } from 'node:fs/promises';
import { dirname } from 'node:path';
import { finished } from 'node:stream/promises';
import { Cksum } from '../formats/cksum';
import { enterFolder, isGoneFunction, mustInFolder } from '../hosts/absence';
import type { Host } from '../hosts/host';
import { intoRequests, readFiles } from '../hosts/read-files';
import type { OutputFile } from '../model/attempt/attempt';
import { batches } from '../model/lists';
import { quote } from '../model/text';
import { mebibyte } from '../model/units';
import { checksumsOf } from './checksums';

export interface Transfer extends OutputFile {
  /** Absolute, on the cluster. */
  remote: string;
  /** The run's folder, in which `remote` lies. */
  folder: string;
  local: string;
}

/** Why a file did not arrive. Only one that was seen to be gone or wrong says anything about its chunk. */
export interface Problem {
  isCertain: boolean;
  what: string;
}

// One request carries no more than this, so that on a host with a single session polls and kills get their turn.
const pieceBytes = 8 * mebibyte;
const blockBytes = mebibyte / 4;

// With no checksum to show it, a part of an earlier file must not be taken up.
export const partOf = ({ local, changedAt }: Transfer) => `${local}${changedAt ? `.${changedAt}` : ''}.part`;

/** Many small files in one request. Gives those that arrived whole. */
async function fetchBundle(host: Host, files: readonly Transfer[]): Promise<Transfer[]> {
  // The limit matters when a file has grown since its job measured it.
  const arrived = await readFiles(
    host,
    files.map(({ remote }) => remote),
    2 * pieceBytes,
  );
  const whole = files.flatMap((file): [Transfer, Buffer][] => {
    const bytes = arrived.get(file.remote);
    const isWhole =
      bytes?.length === file.bytes && (file.checksum === null || file.checksum === new Cksum().update(bytes).digest());
    return isWhole ? [[file, bytes]] : [];
  });
  for (const batch of batches(whole, 32)) {
    await Promise.all(
      batch.map(([file, bytes]) => writeFile(partOf(file), bytes).then(() => rename(partOf(file), file.local))),
    );
  }
  return whole.map(([file]) => file);
}

/** Adds the bytes from `have` up to `size`. Gives whether there were that many. */
async function append(host: Host, remote: string, part: string, have: number, size: number): Promise<boolean> {
  const file = createWriteStream(part, { flags: 'a' });
  const closed = finished(file);
  closed.catch(() => {});
  const take = (data: Buffer) => {
    have += data.length;
    file.write(data);
  };
  try {
    for (let piece = pieceBytes; have < size && !file.errored; ) {
      const from = have;
      const count = Math.min(piece, size - have);
      const began = performance.now();
      const script =
        from % blockBytes === 0
          ? `dd if=${remote} bs=${blockBytes} skip=${from / blockBytes} count=${Math.ceil(count / blockBytes)} 2>/dev/null`
          : `tail -c +${from + 1} ${remote} | head -c ${blockBytes - (from % blockBytes)}`;
      await host.run(script, { take });
      if (have === from) return false;
      // A disk that is slower than the link must not fill the memory.
      if (file.writableLength > pieceBytes) await Promise.race([once(file, 'drain'), closed]);
      // On a fast link the pauses between pieces count, and a larger one still delays nothing.
      piece = performance.now() - began < 500 ? Math.min(2 * piece, 8 * pieceBytes) : pieceBytes;
    }
    return true;
  } finally {
    file.end();
    await closed;
  }
}

const unreadable: Problem = { isCertain: false, what: 'cannot be read' };

/** Piece by piece, going on from what an earlier try left. Gives what is wrong with the file, or null. */
async function fetchSingly(host: Host, file: Transfer): Promise<Problem | null> {
  const part = partOf(file);
  const remote = quote(file.remote);
  const { stdout } = await mustInFolder(
    host,
    `${enterFolder(file.folder)}\n${isGoneFunction}
     wc -c <${remote} || ! is_gone ${remote} ${quote(file.folder)} || echo gone`,
  );
  const answer = stdout.toString().trim();
  if (answer === 'gone') return { isCertain: true, what: 'is gone' };
  if (!/^\d+$/.test(answer)) return unreadable;
  const size = Number(answer);
  if (size !== file.bytes) return { isCertain: true, what: `has ${size} bytes, where the job wrote ${file.bytes}` };

  const resumedAt = (await stat(part).catch(() => null))?.size ?? 0;
  if (!(await append(host, remote, part, resumedAt, size))) return unreadable;
  if (file.checksum === null || (await checksumsOf([part]))[0] === file.checksum) {
    await rename(part, file.local);
    return null;
  }
  await rm(part);
  return resumedAt > 0 ? fetchSingly(host, file) : { isCertain: true, what: 'has changed since the job wrote it' };
}

/** Gives what is wrong with each file that did not arrive. Throws when the link, the run's folder or this machine's disk fails. */
export async function fetchFiles(host: Host, files: readonly Transfer[]): Promise<Map<Transfer, Problem>> {
  for (const folder of new Set(files.map(({ local }) => dirname(local)))) await mkdir(folder, { recursive: true });
  const left = new Set(files);
  const small = files.filter(({ bytes }) => bytes <= pieceBytes);
  for (const bundle of intoRequests(small, ({ remote }) => remote, pieceBytes)) {
    for (const file of await fetchBundle(host, bundle)) left.delete(file);
  }
  const problems = new Map<Transfer, Problem>();
  for (const file of left) {
    const problem = await fetchSingly(host, file);
    if (problem) problems.set(file, problem);
  }
  return problems;
}
