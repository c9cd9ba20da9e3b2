/** The `upload` of a run file. */
import { createHash } from 'node:crypto';
import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { basename, isAbsolute, join, relative, resolve } from 'node:path';
import { messageOf } from '../model/errors';
import type { Upload } from '../model/run/run';
import { ownFolder } from '../model/steps/folders';
import { mebibyte } from '../model/units';
import { expandHome } from '../system/paths';
import { type Field, singleLine } from './yaml-field';

/** A large file goes by its size and time, which is quick. */
function digestOf(path: string): string {
  const hash = createHash('sha256');
  const inside = statSync(path).isDirectory() ? readdirSync(path, { recursive: true, encoding: 'utf8' }).sort() : [''];
  for (const name of inside) {
    const stats = statSync(join(path, name), { throwIfNoEntry: false });
    if (!stats?.isFile()) continue;
    hash
      .update(`${name}\0${stats.mode}\0`)
      .update(stats.size < mebibyte ? readFileSync(join(path, name)) : `${stats.size} ${stats.mtimeMs}`);
  }
  return hash.digest('base64url').slice(0, 16);
}

/** Where each goes in the run's folder. */
export function placeUploads(items: readonly Field[], folder: string) {
  const example = 'upload: [model.R, data/]';
  const placed: { item: Field; from: string; to: string }[] = [];
  for (const item of items) {
    const from = resolve(folder, expandHome(item.matching(singleLine, 'is not a path', example)));
    if (!existsSync(from))
      item.fail(`${from} does not exist. Paths start at the run file's folder. Example: ${example}`);
    const inside = relative(folder, from);
    const to = inside.split('/')[0] === '..' || isAbsolute(inside) ? basename(from) : inside;
    if (to.split('/')[0] === ownFolder) item.fail(`${ownFolder} is chunkwatch's own folder. Rename the upload.`);
    if (placed.some((other) => other.to === to && other.from !== from)) {
      item.fail(`two uploads would both be named ${to}. Rename one of them.`);
    }
    placed.push({ item, from, to });
  }
  return placed;
}

export const readUploads = (items: readonly Field[], folder: string) =>
  placeUploads(items, folder).map(({ item, from, to }): Upload => {
    try {
      return { from, to, digest: digestOf(from) };
    } catch (error) {
      return item.fail(`it cannot be read: ${messageOf(error)}`);
    }
  });
