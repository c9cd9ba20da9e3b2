import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { varyingAxes } from '@/server/model/run/coordinates';
import { arrange, chunksWithin, cornerOf, layOut, stepFrom } from '../../../components/run/grid/layout';
import { totalChunks } from '../../../server/model/run/axes';
import { axesOf } from './axesOf';

function layoutOf(lengths: number[], width: number, across?: string, down?: string) {
  const axes = axesOf(...lengths);
  return layOut(arrange(varyingAxes(axes), across, down), totalChunks(axes), { width, height: 520 });
}

describe('the grid layout', () => {
  it('gives every chunk a place of its own inside the grid, whatever the axes', () => {
    const lengths = fc.tuple(
      fc.integer({ min: 1, max: 150 }),
      fc.array(fc.integer({ min: 1, max: 4 }), { maxLength: 3 }),
    );
    const name = fc.constantFrom('a', 'b', 'c', 'd');
    fc.assert(
      fc.property(lengths, fc.integer({ min: 280, max: 1400 }), name, name, ([first, rest], width, across, down) => {
        const layout = layoutOf([first, ...rest], width, across, down);
        const chunks = Array.from({ length: totalChunks(axesOf(first, ...rest)) }, (_, i) => i + 1);
        expect(chunks.flatMap((chunk) => chunksWithin(layout, cornerOf(layout, chunk)))).toEqual(chunks);
        const inside = chunksWithin(layout, { x: 0, y: 0 }, { x: width - 1, y: layout.height - 1 });
        expect(inside.sort((a, b) => a - b)).toEqual(chunks);
      }),
    );
  });

  it('puts the longest axis across, and makes panels of the third', () => {
    const { across, down, blocks } = layoutOf([3, 20, 1, 8], 800);
    expect([across.axis.name, down?.axis.name, blocks]).toEqual(['b', 'd', 3]);
  });

  it('wraps a lone axis at a round number', () => {
    const { columns, rows } = layoutOf([1000], 800);
    expect(columns % 10).toBe(0);
    expect(rows).toBe(Math.ceil(1000 / columns));
  });

  it('keeps room for labels beside a lone axis only where it wraps', () => {
    expect(layoutOf([8], 800)).toMatchObject({ rows: 1, left: 2 });
    expect(layoutOf([1000], 800).left).toBeGreaterThan(20);
  });

  it('steps across the gap between panels, and stops at the edge', () => {
    const layout = layoutOf([4, 3, 2], 800);
    expect(stepFrom(layout, 1, { x: 0, y: 1 })).toBe(5);
    expect(stepFrom(layout, 4, { x: 1, y: 0 })).toBe(13);
    expect(stepFrom(layout, 1, { x: -1, y: 0 })).toBe(1);
  });

  it('places the last of a million chunks', () => {
    const layout = layoutOf([1000, 1000], 800);
    expect(chunksWithin(layout, cornerOf(layout, 1_000_000))).toEqual([1_000_000]);
  });
});
