/** A look at an output while its chunks arrive: a 2-D slice of an array, or a table's first rows. */
import { mkdirSync, statSync } from 'node:fs';
import { bytesOf } from '../formats/bytes';
import { flatIndex, stridesOf } from '../model/boxes';
import { positionsOf } from '../model/run/axes';
import type { PreviewView } from '../model/run/collection';
import { describeGap } from '../model/run/gaps';
import { shortened } from '../model/text';
import { elementsOf } from './assemble';
import { Findings } from './findings';
import type { LabelledArray } from './format';
import type { MergeJob } from './job';
import { prepare } from './merge';
import { Storage } from './storage';

const maxPixels = 640;
const maxBytes = 256 * 1024 ** 2;
const maxFiles = 5000;

const none = (why: string): PreviewView => ({ kind: 'none', why });

/** The dimensions that go down and across: those that the run is cut along, unless they are short. */
function shownDimensions({ shape, split, isColumnMajor }: LabelledArray): number[] {
  const bySize = shape.map((_, i) => i).sort((a, b) => (shape[b] ?? 0) - (shape[a] ?? 0));
  return [...new Set([...split.filter((i) => (shape[i] ?? 0) >= 8), ...bySize])]
    .filter((i) => (shape[i] ?? 0) > 1)
    .slice(0, 2)
    .sort((a, b) => (isColumnMajor ? b - a : a - b));
}

/** The slice goes through the first index of all other dimensions. */
function heatMap(array: LabelledArray, shown: readonly number[], storage: Storage) {
  const { shape, names, title, pieces, itemSize } = array;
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
    const bytes = elementsOf({ extent, stored }, elements, itemSize, storage);
    for (const y of ys)
      for (const x of xs) values[y.pixel * width + x.pixel] = array.valueAt(bytes, (y.element + x.element) * itemSize);
  }
  const side = (dimension: number, way: string) =>
    dimension < 0 ? [] : [`${shape[dimension]} ${names[dimension] ?? 'values'} ${way}`];
  const rest = shape.some((length, i) => length > 1 && !shown.includes(i))
    ? ['at the first index of the other dimensions']
    : [];
  return {
    kind: 'heat' as const,
    width,
    height,
    values: bytesOf(values).toString('base64'),
    caption: `${title}: ${[...side(across, 'across'), ...side(down, 'down'), ...rest].join(', ')}`,
  };
}

/** The first files that are wanted, up to the limits. Of text tables and Parquet, only a little is read. */
function withinLimits({ files, output }: MergeJob, isWanted: (chunk: number) => boolean) {
  const isReadWhole = !/\.(?:[ct]sv|parquet|pq)$/i.test(output.file);
  let bytes = 0;
  let count = 0;
  let isCut = false;
  const chosen = files.map((file, i) => {
    if (!file || isCut || !isWanted(i + 1)) return null;
    bytes += isReadWhole ? (statSync(file, { throwIfNoEntry: false })?.size ?? 0) : 0;
    isCut = bytes > maxBytes || count === (isReadWhole ? maxFiles : maxFiles / 10);
    return isCut ? null : (count++, file);
  });
  return { files: chosen, count, isCut };
}

export async function preview(job: MergeJob): Promise<PreviewView> {
  const first = withinLimits(job, () => true);
  if (first.count === 0)
    return none(
      first.isCut
        ? 'Its chunks are too large for a preview.'
        : 'The preview appears when the first chunk has been fetched.',
    );
  mkdirSync(job.folder, { recursive: true });
  const storage = new Storage(job.folder);
  const read = (files: MergeJob['files'], findings: Findings) =>
    prepare({ ...job, files, storage, findings, isPreview: true, progress() {} });
  try {
    const findings = new Findings(job.axes);
    const { joined, keepsFiles } = await read(first.files, findings);
    const [gap] = findings.gaps(job.output.name);
    if (gap && (!joined || (keepsFiles && findings.misfits.size > 0))) return none(describeGap(gap, job.axes));
    if (joined?.firstRows) {
      const rows = await joined.firstRows(20);
      return { kind: 'table', rows: rows.map((row) => row.slice(0, 30).map((cell) => shortened(cell, 200))) };
    }
    if (!joined?.array) return none('Only arrays of numbers and tables have a preview.');
    const shown = shownDimensions(joined.array);
    if (!first.isCut) return heatMap(joined.array, shown, storage);

    // Now that the slice is known, the chunks that lie outside it can make room.
    const { split } = joined.array;
    const isInSlice = (chunk: number) =>
      positionsOf(job.axes, chunk).every((position, axis) => position === 0 || shown.includes(split[axis] ?? -1));
    const second = withinLimits(job, isInSlice);
    const isSame = second.files.every((file, i) => !file || first.files[i]);
    const array = isSame ? undefined : (await read(second.files, new Findings(job.axes))).joined?.array;
    const isAlike = array?.names.join() === joined.array.names.join();
    const map = heatMap(array && isAlike ? array : joined.array, shown, storage);
    return second.isCut || !(isSame || isAlike) ? { ...map, caption: `${map.caption}; the first chunks only` } : map;
  } finally {
    storage.close();
  }
}
