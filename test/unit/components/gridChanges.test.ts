import { afterEach, describe, expect, it, vi } from 'vitest';
import { applyChanges, decodeGrid } from '../../../components/data/grid';
import { throttle } from '../../../components/data/throttle';

const snapshot = decodeGrid({ sequence: 5, axes: [], cells: Buffer.from([0, 1, 151]).toString('base64') });
const change = (sequence: number, chunk: number, cell: number) => ({
  run: 'r',
  sequence,
  chunks: [chunk],
  cells: [cell],
});

describe('changes to the grid', () => {
  it('skips those that the snapshot includes, and leaves the snapshot as it was', () => {
    const changed = applyChanges(snapshot, [change(5, 1, 8), change(6, 2, 3), change(7, 2, 6)]);
    expect(changed).toMatchObject({ sequence: 7, cells: Uint8Array.of(0, 6, 151) });
    expect(snapshot.cells).toEqual(Uint8Array.of(0, 1, 151));
  });

  it('notices a gap', () => {
    expect(applyChanges(snapshot, [change(6, 1, 3), change(8, 1, 6)])).toBeNull();
  });
});

describe('throttle', () => {
  afterEach(() => vi.useRealTimers());

  it('runs at once, and once more for all the calls during the pause', async () => {
    vi.useFakeTimers();
    const task = vi.fn(async () => {});
    const ask = throttle(task, 1000);
    for (let i = 0; i < 5; i++) ask();
    await vi.advanceTimersByTimeAsync(999);
    expect(task).toHaveBeenCalledTimes(1);
    await vi.advanceTimersByTimeAsync(10_000);
    expect(task).toHaveBeenCalledTimes(2);
  });
});
