/** A look at an output while its chunks arrive: a 2-D slice of an array, or a table's first rows. */
import { mkdirSync, statSync } from 'node:fs';
import { positionsOf } from '../model/run/axes';
import type { HeatView, PreviewView } from '../model/run/collection';
import { describeGap } from '../model/run/gaps';
import { formatOf } from '../model/run/outputs';
import { shortened } from '../model/text';
import { Findings } from './findings';
import type { Drawn, LabelledArray } from './format';
import type { MergeJob, PreviewJob } from './job';
import { prepare } from './merge';
import { heatMap, type Slice, sliceOf } from './slice';
import { Storage } from './storage';

const maxBytes = 256 * 1024 ** 2;
const maxFiles = 5000;

const none = (why: string): PreviewView => ({ kind: 'none', why });

/** The first files that are wanted, up to the limits. Of text tables and Parquet, only a little is read. */
function withinLimits({ files, output }: MergeJob, isWanted: (chunk: number) => boolean) {
  const isReadWhole = !['.csv', '.tsv', '.parquet'].includes(formatOf(output.file) ?? '');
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

function isInSlice(positions: number[], { spanOf }: Drawn, { split }: LabelledArray, { across, down, at }: Slice) {
  return split.every((dimension, axis) => {
    if (dimension < 0) return positions[axis] === 0;
    const [from, to] = spanOf(axis, positions);
    const index = at[dimension] ?? 0;
    return dimension === across || dimension === down || (from <= index && index < to);
  });
}

export async function preview(job: PreviewJob): Promise<PreviewView> {
  const { choice = {} } = job;
  const chosenIn = (drawn?: Drawn) => drawn?.arrays.find(({ title }) => title === choice.variable) ?? drawn?.arrays[0];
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
    const drawn = joined?.drawn;
    const array = chosenIn(drawn);
    if (!drawn || !array) return none('Only arrays of numbers and tables have a preview.');
    const draw = (one: LabelledArray, { hasAssumedLength }: Findings): HeatView => ({
      ...heatMap(one, sliceOf(one, choice), storage),
      variables: drawn.arrays.map(({ title }) => title),
      mayBeShifted: hasAssumedLength,
    });
    if (!first.isCut) return draw(array, findings);

    // Now that the slice is known, the chunks that lie outside it can make room.
    const slice = sliceOf(array, choice);
    const second = withinLimits(job, (chunk) => isInSlice(positionsOf(job.axes, chunk), drawn, array, slice));
    const isSame = second.files.every((file, i) => !file || first.files[i]);
    const further = new Findings(job.axes);
    const fuller = isSame ? undefined : chosenIn((await read(second.files, further)).joined?.drawn);
    const isAlike = fuller?.names.join() === array.names.join();
    const map = fuller && isAlike ? draw(fuller, further) : draw(array, findings);
    return second.isCut || !(isSame || isAlike) ? { ...map, caption: `${map.caption}; the first chunks only` } : map;
  } finally {
    storage.close();
  }
}
