/** Copies outputs to this machine. A file gets its final name only when its size and checksum are the job's. */
import { execFile } from 'node:child_process';
import { mkdir, open, rename, rm, writeFile } from 'node:fs/promises';
import { dirname } from 'node:path';
import { promisify } from 'node:util';
import { Cksum } from '../formats/cksum';
import type { Host } from '../hosts/host';
import { readFiles } from '../hosts/read-files';
import type { OutputFile } from '../model/attempt';
import { batches } from '../model/lists';
import { quote } from '../model/text';
import { mebibyte } from '../model/units';

export interface Transfer extends OutputFile {
  /** Absolute, on the cluster. */
  remote: string;
  local: string;
}

// One request carries no more than this, so that on a host with a single session polls and kills get their turn.
const pieceBytes = 8 * mebibyte;
const maxNameBytes = 60_000;

const partOf = (file: Transfer) => `${file.local}.part`;

function* bundles(files: readonly Transfer[]): Generator<Transfer[]> {
  let bundle: Transfer[] = [];
  let [bytes, nameBytes] = [0, 0];
  for (const file of files) {
    if (bytes + file.bytes > pieceBytes || nameBytes > maxNameBytes) {
      yield bundle;
      [bundle, bytes, nameBytes] = [[], 0, 0];
    }
    bundle.push(file);
    bytes += file.bytes;
    nameBytes += file.remote.length;
  }
  if (bundle.length > 0) yield bundle;
}

/** Many small files in one request. Gives those that arrived whole. */
async function fetchBundle(host: Host, files: readonly Transfer[]): Promise<Transfer[]> {
  // The limit matters when a file has grown since its job measured it.
  const arrived = await readFiles(
    host,
    'transfer',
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

/** The system's `cksum` is several times faster than ours, and runs beside the server. */
async function checksumOf(path: string): Promise<number> {
  return Number.parseInt((await promisify(execFile)('cksum', [path])).stdout, 10);
}

/** Piece by piece, going on from what an earlier try left. Gives what is wrong with the file, or null. */
async function fetchSingly(host: Host, file: Transfer): Promise<string | null> {
  const [part, remote] = [partOf(file), quote(file.remote)];
  const measured = await host.run('transfer', `wc -c <${remote}`);
  if (measured.code !== 0) return 'is gone';
  const size = Number(measured.stdout.toString());
  if (size !== file.bytes) return `has ${size} bytes, where the job wrote ${file.bytes}`;

  const handle = await open(part, 'a');
  const resumedAt = (await handle.stat()).size;
  // A piece is written while the next one arrives.
  let writing: Promise<Error | void> = Promise.resolve();
  const written = async () => {
    const error = await writing;
    if (error) throw error;
  };
  try {
    for (let have = resumedAt, piece = pieceBytes; have < size; ) {
      const [count, began] = [Math.min(piece, size - have), Date.now()];
      const script =
        have % mebibyte === 0
          ? `dd if=${remote} bs=${mebibyte} skip=${have / mebibyte} count=${Math.ceil(count / mebibyte)} 2>/dev/null`
          : `tail -c +${have + 1} ${remote} | head -c ${mebibyte - (have % mebibyte)}`;
      const { stdout } = await host.run('transfer', script);
      if (stdout.length === 0) return 'cannot be read to its end';
      await written();
      writing = handle.appendFile(stdout).catch((error: Error) => error);
      have += stdout.length;
      // On a fast link the pauses between pieces count, and a larger one still delays nothing.
      piece = Date.now() - began < 400 ? Math.min(2 * piece, 4 * pieceBytes) : pieceBytes;
    }
    await written();
  } finally {
    await writing;
    await handle.close();
  }
  if (file.checksum === null || (await checksumOf(part)) === file.checksum) {
    await rename(part, file.local);
    return null;
  }
  await rm(part);
  return resumedAt > 0 ? fetchSingly(host, file) : 'has changed since the job wrote it';
}

/** Gives what is wrong with each file that did not arrive. Throws when the link or this machine's disk fails. */
export async function fetchFiles(host: Host, files: readonly Transfer[]): Promise<Map<Transfer, string>> {
  for (const folder of new Set(files.map(({ local }) => dirname(local)))) await mkdir(folder, { recursive: true });
  const left = new Set(files);
  for (const bundle of bundles(files.filter(({ bytes }) => bytes <= pieceBytes))) {
    for (const file of await fetchBundle(host, bundle)) left.delete(file);
  }
  const problems = new Map<Transfer, string>();
  for (const file of left) {
    const problem = await fetchSingly(host, file);
    if (problem) problems.set(file, problem);
  }
  return problems;
}
