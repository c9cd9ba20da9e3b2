/** Copies outputs to this machine. A file gets its final name only when its size and checksum are the job's. */
import { renameSync, writeFileSync } from 'node:fs';
import { mkdir, rename, rm, stat } from 'node:fs/promises';
import { dirname } from 'node:path';
import { setImmediate as breathe } from 'node:timers/promises';
import { Cksum } from '../formats/cksum';
import { enterFolder, isGoneFunction, mustInFolder } from '../hosts/absence';
import type { Host } from '../hosts/host';
import { intoRequests, readFiles } from '../hosts/read-files';
import type { OutputFile } from '../model/attempt/attempt';
import { quote } from '../model/text';
import { mebibyte } from '../model/units';
import { inSlices } from '../system/timing';
import { Appender } from './appender';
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

/** Gives those that arrived whole. */
async function storeBundle(files: readonly Transfer[], arrived: ReadonlyMap<string, Buffer>): Promise<Transfer[]> {
  const whole: Transfer[] = [];
  // Handing each of a small file's four calls to another thread costs several times what the calls do.
  await inSlices(files, (slice) => {
    for (const file of slice) {
      const bytes = arrived.get(file.remote);
      if (bytes?.length !== file.bytes) continue;
      if (file.checksum !== null && file.checksum !== new Cksum().update(bytes).digest()) continue;
      writeFileSync(partOf(file), bytes);
      renameSync(partOf(file), file.local);
      whole.push(file);
    }
  });
  return whole;
}

/** Many small files in each request, which is under way while the last is stored. Gives those that arrived whole. */
async function fetchBundled(host: Host, files: readonly Transfer[]): Promise<Set<Transfer>> {
  const whole: Transfer[][] = [];
  let storing: Promise<unknown> = Promise.resolve();
  try {
    for (const bundle of intoRequests(files, ({ remote }) => remote, pieceBytes)) {
      const paths = bundle.map(({ remote }) => remote);
      // The limit matters when a file has grown since its job measured it.
      const [arrived] = await Promise.all([readFiles(host, paths, 2 * pieceBytes), storing]);
      storing = breathe().then(async () => whole.push(await storeBundle(bundle, arrived)));
    }
  } finally {
    await storing;
  }
  return new Set(whole.flat());
}

/** Adds the bytes from `have` up to `size`. Gives whether there were that many. */
async function append(host: Host, remote: string, part: string, have: number, size: number): Promise<boolean> {
  const file = new Appender(part);
  const take = (data: Buffer) => {
    have += data.length;
    file.add(data);
  };
  try {
    for (let piece = pieceBytes; have < size && !file.hasFailed; ) {
      const from = have;
      const count = Math.min(piece, size - have);
      const began = performance.now();
      const script =
        from % blockBytes === 0
          ? `dd if=${remote} bs=${blockBytes} skip=${from / blockBytes} count=${Math.ceil(count / blockBytes)} 2>/dev/null`
          : `tail -c +${from + 1} ${remote} | head -c ${blockBytes - (from % blockBytes)}`;
      await host.run(script, { take });
      if (have === from) return false;
      await file.catchUp(pieceBytes);
      // On a fast link the pauses between pieces count, and a larger one still delays nothing.
      piece = performance.now() - began < 500 ? Math.min(2 * piece, 8 * pieceBytes) : pieceBytes;
    }
    return true;
  } finally {
    await file.close();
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
  const small = files.filter(({ bytes }) => bytes <= pieceBytes);
  const fetched = await fetchBundled(host, small);
  const problems = new Map<Transfer, Problem>();
  for (const file of files.filter((one) => !fetched.has(one))) {
    const problem = await fetchSingly(host, file);
    if (problem) problems.set(file, problem);
  }
  return problems;
}
