import { type Cause, type ChunkState, causeOfCell, stateOfCell } from '@/server/model/attempt/states';
import { hole } from '@/server/model/run/sparse';

export interface Filter {
  state: ChunkState | null;
  cause: Cause | null;
}

export function passes({ state, cause }: Filter, cell: number): boolean {
  return (
    cell !== hole && (state === null || stateOfCell(cell) === state) && (cause === null || causeOfCell(cell) === cause)
  );
}

export function chunksPassing(filter: Filter, cells: Uint8Array): number[] {
  const chunks: number[] = [];
  const wanted = Uint8Array.from({ length: 256 }, (_, cell) => Number(passes(filter, cell)));
  for (let i = 0; i < cells.length; i++) if (wanted[cells[i] as number]) chunks.push(i + 1);
  return chunks;
}

/** The nearest chunk before (-1) or after (1) this one that passes. */
export function neighbour(filter: Filter, cells: Uint8Array, chunk: number, step: -1 | 1): number | null {
  for (let next = chunk + step; next >= 1 && next <= cells.length; next += step) {
    if (passes(filter, cells[next - 1] ?? 0)) return next;
  }
  return null;
}
