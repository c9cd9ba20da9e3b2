import { describe, expect, it } from 'vitest';
import { chunkName, commonPlace, varyingAxes } from '@/server/model/run/coordinates';
import { filtered } from '../../../components/run/filter';
import { listRows, nodeOf } from '../../../components/run/tree/rows';
import { toCell } from '../../../server/model/attempt/states';
import { axesOf } from './axesOf';

describe('naming places', () => {
  it('leaves constants out of a chunk’s name', () => {
    expect(chunkName(axesOf(3, 1, 2), 5)).toBe('a 2 · c 2');
    expect(chunkName(axesOf(), 1)).toBe('Chunk 1');
  });

  it('names the band that chunks share, and nothing for scattered ones', () => {
    expect(commonPlace(axesOf(10, 3), [4, 5, 14, 25])).toBe('all at a 4–5');
    expect(commonPlace(axesOf(10, 3), [1, 29])).toBeNull();
  });
});

describe('the tree', () => {
  const levels = varyingAxes(axesOf(3, 2)).toReversed();
  const cells = new Uint8Array(6).fill(toCell('done')).with(4, toCell('failed', 'exit'));
  const branches = listRows(levels, cells, new Set());

  it('starts with a closed branch for each value of the slowest axis', () => {
    expect(branches.map((id) => nodeOf(levels, id))).toEqual([
      { depth: 0, first: 1, size: 3 },
      { depth: 0, first: 4, size: 3 },
    ]);
  });

  it('leads only to the chunks that pass the filter', () => {
    const rows = listRows(levels, filtered({ state: 'failed', cause: null }, cells), new Set(branches));
    expect(rows.map((id) => nodeOf(levels, id))).toEqual([
      { depth: 0, first: 4, size: 3 },
      { depth: 1, first: 5, size: 1 },
    ]);
  });

  it('has one row for a run without axes', () => {
    expect(listRows([], new Uint8Array(1), new Set())).toHaveLength(1);
  });
});
