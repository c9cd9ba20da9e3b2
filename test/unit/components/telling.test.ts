// What differs is what shows: in names, in figures, and on the grid.
import { describe, expect, it } from 'vitest';
import { formatAmong } from '../../../components/run/figures';
import { filtered, onlyState } from '../../../components/run/filter';
import { arrange, cornerOf, layOut } from '../../../components/run/grid/layout';
import { shadingOf } from '../../../components/run/grid/shading';
import { neighboursAlong } from '../../../components/run/walk';
import { toCell } from '../../../server/model/attempt/states';
import { type Axis, totalChunks } from '../../../server/model/run/axes';
import { tickLabel, varyingAxes } from '../../../server/model/run/coordinates';
import { hole, spreadOf } from '../../../server/model/run/sparse';
import { axesOf } from './axesOf';

const axisOf = (values: string[], name = 'sample'): Axis => ({ kind: 'values', name, values });
const ticksOf = (values: string[], most: number) => {
  const axis = axisOf(values);
  return values.map((_, position) => tickLabel(axis, position, most));
};
const accessions = (count: number) => Array.from({ length: count }, (_, i) => `SRR${12345601 + i}`);

describe('long names', () => {
  it('keep the end where that differs, and the start where that does', () => {
    expect(ticksOf(accessions(2), 8)).toEqual(['…2345601', '…2345602']);
    expect(ticksOf(['Homo_sapiens_GRCh38', 'Mus_musculus_GRCm39'], 8)).toEqual(['Homo_sa…', 'Mus_mus…']);
  });

  it.each([
    ['among others', ['control', ...accessions(24), 'ERR12345601']],
    ['in two places', accessions(12).flatMap((name) => [1, 2].map((n) => `/data/${name}_trimmed_R${n}.fastq.gz`))],
    ['in a long axis', accessions(1200)],
  ])('stay apart %s', (_, values) => {
    const ticks = ticksOf(values, 8);
    expect(new Set(ticks).size).toBe(values.length);
    expect(Math.max(...ticks.map(({ length }) => length))).toBe(8);
  });
});

describe("the grid's columns", () => {
  const layoutOf = (values: string[], width: number) => {
    const axes = [axisOf(values), axisOf(['a', 'b'], 'lane')];
    return layOut(arrange(varyingAxes(axes)), totalChunks(axes), { width, height: 520 });
  };

  it('widen for their labels, or else stand them up, but not for numbers in even steps', () => {
    expect(layoutOf(['a', 'b', 'a_long_label'], 900).columnPitch).toBeGreaterThan(70);
    expect(layoutOf(accessions(30), 900).isUpright).toBe(true);
    expect(
      layoutOf(
        accessions(30).map((name) => name.slice(3)),
        900,
      ).isUpright,
    ).toBe(false);
  });

  it('are walked in the order in which they are read', () => {
    const axes = axesOf(2, 4, 3);
    const { across, down, further } = arrange(varyingAxes(axes));
    const layout = layOut({ across, down, further }, 24, { width: 900, height: 520 });
    const walked = [];
    const after = (chunk: number) =>
      neighboursAlong([across, down, ...further], spreadOf(axes), chunk, () => true).next;
    for (let chunk = after(0); chunk; chunk = after(chunk)) walked.push(chunk);
    expect(walked.slice(0, 5)).toEqual([1, 3, 5, 7, 9]);
    expect(new Set(walked.slice(0, 4).map((chunk) => cornerOf(layout, chunk).y)).size).toBe(1);
    expect(new Set(walked).size).toBe(24);
  });
});

it('a metric gets the digits that tell its values apart, and no more', () => {
  const shown = (...values: number[]) => values.map(formatAmong('metric:score', values));
  expect(shown(0.992134, 0.992411)).toEqual(['0.9921', '0.9924']);
  expect(shown(0.992134, 0.992141, Infinity)).toEqual(['0.99213', '0.99214', '∞']);
  expect(shown(1234.12, 1234.44, 98765432)).toEqual(['1,234.1', '1,234.4', '98,765,432']);
});

it('neither infinity nor a value far out takes the ramp from the rest', () => {
  const values = Float32Array.of(1, 2, 3, 4, 5, 6, 1e20, Infinity, Number.NaN, Number.NaN);
  expect(shadingOf('metric:loss', { values, nan: '9' })).toMatchObject({
    ...{ low: 1, high: 6, isCutLow: false, isCutHigh: true },
    odd: new Set([8, 9]),
  });
});

it('a chunk that has left its group of failures is hidden before the group is known anew', () => {
  const [failed, done] = [toCell('failed', 'exit'), toCell('done')];
  expect([...filtered(onlyState('failed'), Uint8Array.of(failed, done, failed), '1-2')]).toEqual([failed, hole, hole]);
});
