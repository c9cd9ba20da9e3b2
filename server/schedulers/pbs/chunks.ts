/** The parts of `-l select=2:ncpus=4+1:mem=8gb`, and of Torque's `-l nodes=2:ppn=4`. */
import { sum } from '../../model/lists';

export interface Chunk {
  count: number;
  /** `ncpus=4`, or a host's name or feature. */
  fields: string[];
}

export function chunksIn(list: string): Chunk[] {
  return list.split('+').map((chunk) => {
    const [first = '', ...rest] = chunk.split(':');
    return /^\d+$/.test(first) ? { count: Number(first), fields: rest } : { count: 1, fields: [first, ...rest] };
  });
}

/** In `nodes`, a host's name stands in place of the count. */
export function writeChunks(chunks: readonly Chunk[], typed: string): string {
  const isCounted = typed.split('+').map((chunk) => /^\d+(?::|$)/.test(chunk));
  const written = ({ count, fields }: Chunk, i: number) =>
    isCounted[i] === false && count === 1 && fields.length > 0 ? fields : [count, ...fields];
  return chunks.map((chunk, i) => written(chunk, i).join(':')).join('+');
}

export const nameOf = (field: string) => field.split('=')[0] ?? '';

export const fieldOf = ({ fields }: Chunk, name: string) =>
  fields.findLast((field) => field.startsWith(`${name}=`))?.slice(name.length + 1);

export const nodesIn = (chunks: readonly Chunk[]) => sum(chunks.map(({ count }) => count));
