import { type Cause, type ChunkState, causeOfCell, stateOfCell } from '@/server/model/attempt/states';
import { numbersIn, rangesIn } from '@/server/model/ranges';
import { hole } from '@/server/model/run/sparse';

export interface Filter {
  state: ChunkState | null;
  cause: Cause | null;
  /** The key of one group of failures. */
  group: string | null;
}

export const onlyState = (state: ChunkState | null): Filter => ({ state, cause: null, group: null });

/** The cells, with a hole for each chunk that the filter hides. `among` is the ranges of its group, if it has one. */
export function filtered({ state, cause }: Filter, cells: Uint8Array, among?: string): Uint8Array {
  if (state === null) return cells;
  const kept = Uint8Array.from({ length: 256 }, (_, cell) =>
    stateOfCell(cell) === state && (cause === null || causeOfCell(cell) === cause) ? cell : hole,
  );
  const passing = cells.map((cell) => kept[cell] as number);
  if (among === undefined) return passing;
  const shown = new Uint8Array(cells.length).fill(hole);
  for (const chunk of numbersIn(rangesIn(among))) shown[chunk - 1] = passing[chunk - 1] ?? hole;
  return shown;
}

export const isShown = (shown: Uint8Array, chunk: number) => (shown[chunk - 1] ?? hole) !== hole;

export function chunksShown(shown: Uint8Array): number[] {
  const chunks: number[] = [];
  for (let i = 0; i < shown.length; i++) if (shown[i] !== hole) chunks.push(i + 1);
  return chunks;
}

export const chunksInState = (state: ChunkState, cells: Uint8Array) => chunksShown(filtered(onlyState(state), cells));
