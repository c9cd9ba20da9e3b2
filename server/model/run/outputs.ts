/** The names of an output's files. */
import { badInput } from '../errors';
import { type Axis, filledIn, totalChunks } from './axes';
import { nameOfChunk } from './names';
import type { Output } from './run';

/** With its dot, and both parts of `.vcf.gz`. */
export const extensionOf = (file: string) =>
  /(?:\.[A-Za-z]\w*(?=\.(?:gz|bz2|xz|zst)$))?\.[^./]+$/.exec(file)?.[0] ?? '';

const formats = [['.rds'], ['.npy'], ['.csv'], ['.tsv'], ['.nc', '.nc4', '.cdf'], ['.parquet', '.pq'], ['.json']];

/** The usual extension of its format, if such files can be merged into one. */
export const formatOf = (file: string) => formats.find((all) => all.includes(extensionOf(file).toLowerCase()))?.[0];

export const isPicture = ({ file }: Pick<Output, 'file'>) => /\.(?:png|jpe?g|svg)$/i.test(file);

/** The first two chunks, in words, that would give a file the same name. */
export function firstClash(axes: readonly Axis[], nameOf: (chunk: number) => string) {
  const owners = new Map<string, number>();
  for (let chunk = 1; chunk <= totalChunks(axes); chunk++) {
    const name = nameOf(chunk);
    const owner = owners.get(name);
    if (owner) return { name, chunks: `chunks ${nameOfChunk(axes, owner)} and ${nameOfChunk(axes, chunk)}` };
    owners.set(name, chunk);
  }
  return null;
}

const maxNameBytes = 255;

/** In a result that is a folder with a file for each chunk. */
export function chunkFileName({ as, file }: Pick<Output, 'as' | 'file'>, axes: readonly Axis[], chunk: number): string {
  if (as === undefined) return chunk + extensionOf(file);
  const name = filledIn(as, axes, chunk);
  if (/^\.{0,2}$|[/\p{Cc}]/u.test(name) || new TextEncoder().encode(name).length > maxNameBytes) {
    throw badInput(
      `chunk ${nameOfChunk(axes, chunk)} would be named ${JSON.stringify(name.slice(0, 80))}. A file's name has no / and at most ${maxNameBytes} bytes.`,
    );
  }
  return name;
}
