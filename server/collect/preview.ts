/** A look at an output while its chunks arrive: a 2-D slice of an array, or a table's first rows. */
import { mkdirSync, statSync } from 'node:fs';
import { bytesOf } from '../formats/bytes';
import { axisLength, positionsOf } from '../model/run/axes';
import { flatIndex, stridesOf } from '../model/boxes';
import type { PreviewView } from '../model/run/collection';
import { shortened } from '../model/text';
import type { LabelledArray } from './array-format';
import type { MergeJob } from './job';
import { prepare } from './merge';
import { Storage } from './storage';

const maxPixels = 640;
const maxBytes = 256 * 1024 ** 2;
const maxFiles = 5000;

const none = (why: string): PreviewView => ({ kind: 'none', why });

/** The slice goes through the dimensions that the run is cut along, unless they are short, and the first index of all others. */
function heatMap(
  { shape, split, names, title, pieces, itemSize, isColumnMajor, ...array }: LabelledArray,
  storage: Storage,
): PreviewView {
  const bySize = shape.map((_, i) => i).sort((a, b) => (shape[b] ?? 0) - (shape[a] ?? 0));
  const shown = [...new Set([...split.filter((i) => (shape[i] ?? 0) >= 8), ...bySize])]
    .filter((i) => (shape[i] ?? 0) > 1)
    .slice(0, 2)
    .sort((a, b) => (isColumnMajor ? b - a : a - b));
  const [across = -1, down = -1] = shown.toReversed();
  const [columns = 1, rows = 1] = [shape[across], shape[down]];
  // Both sides shrink alike, unless that would leave one too thin to see.
  const pixelsFor = (length: number) =>
    Math.min(length, Math.max(80, Math.round((length * maxPixels) / Math.max(columns, rows))));
  const width = pixelsFor(columns);
  const height = pixelsFor(rows);
  const values = new Float32Array(width * height).fill(Number.NaN);

  for (const { box, extent, stored } of pieces) {
    if (box.start.some((start, i) => start > 0 && !shown.includes(i))) continue;
    const strides = stridesOf(box.count);
    /** The pixels that fall within this piece, each with the element that it shows. */
    const samples = (dimension: number, length: number, pixels: number) => {
      const from = box.start[dimension] ?? 0;
      const count = box.count[dimension] ?? 1;
      const [first, end] = [from, from + count].map((index) => Math.ceil((index * pixels) / length));
      return Array.from({ length: (end ?? 0) - (first ?? 0) }, (_, i) => {
        const pixel = (first ?? 0) + i;
        return { pixel, element: (Math.floor((pixel * length) / pixels) - from) * (strides[dimension] ?? 0) };
      });
    };
    const xs = samples(across, columns, width);
    const ys = samples(down, rows, height);
    if (xs.length === 0 || ys.length === 0 || box.count.includes(0)) continue;
    const elements =
      1 +
      flatIndex(
        box.count.map((count, i) => (shown.includes(i) ? count - 1 : 0)),
        box.count,
      );
    const raw = storage.bytes(extent, 0, elements * (stored?.itemSize ?? itemSize));
    const bytes = stored ? Buffer.alloc(elements * itemSize) : raw;
    stored?.convert(raw, bytes);
    for (const y of ys)
      for (const x of xs) values[y.pixel * width + x.pixel] = array.valueAt(bytes, (y.element + x.element) * itemSize);
  }
  const side = (dimension: number, way: string) =>
    dimension < 0 ? [] : [`${shape[dimension]} ${names[dimension] ?? 'values'} ${way}`];
  const rest = shape.some((length, i) => length > 1 && !shown.includes(i))
    ? ['at the first index of the other dimensions']
    : [];
  return {
    kind: 'heat',
    width,
    height,
    values: bytesOf(values).toString('base64'),
    caption: `${title}: ${[...side(across, 'across'), ...side(down, 'down'), ...rest].join(', ')}`,
  };
}

export async function preview(job: MergeJob): Promise<PreviewView> {
  const isTable = /\.[ct]sv$/i.test(job.output.file);
  const further = job.axes.flatMap((axis, i) => (axisLength(axis) > 1 ? i : [])).slice(2);
  let bytes = 0;
  let count = 0;
  const files = job.files.map((file, i) => {
    if (
      !file ||
      count >= (isTable ? 50 : maxFiles) ||
      (!isTable && further.some((axis) => positionsOf(job.axes, i + 1)[axis] !== 0))
    )
      return null;
    bytes += statSync(file, { throwIfNoEntry: false })?.size ?? 0;
    return bytes > maxBytes ? null : (count++, file);
  });
  if (count === 0)
    return none(
      bytes > 0
        ? 'Its chunks are too large for a preview.'
        : 'The preview appears when the first chunk has been fetched.',
    );
  mkdirSync(job.folder, { recursive: true });
  const storage = new Storage(job.folder);
  try {
    const faults = new Map<number, string>();
    const prepared = await prepare({ ...job, files, storage, faults, guess: true, progress() {} });
    const [[chunk, why] = []] = faults;
    if (prepared === null) return none(`The output of chunk ${chunk} ${why}.`);
    if (prepared !== 'unmergeable' && prepared.firstRows)
      return {
        kind: 'table',
        rows: prepared.firstRows(20).map((row) => row.slice(0, 30).map((cell) => shortened(cell, 200))),
      };
    if (prepared === 'unmergeable' || !prepared.array) return none('Only arrays of numbers and tables have a preview.');
    const map = heatMap(prepared.array, storage);
    return map.kind === 'heat' && (bytes > maxBytes || count === maxFiles)
      ? { ...map, caption: `${map.caption}; the first ${count} chunks only` }
      : map;
  } finally {
    storage.close();
  }
}
