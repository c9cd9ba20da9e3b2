/** What chunks would lack if they were marked done. */
import { isLaunched } from '../../model/attempt/attempt';
import { formatRanges } from '../../model/ranges';
import { filledIn } from '../../model/run/axes';
import { describeChunks } from '../../model/run/names';
import { outputsOf } from '../../sources/native/layout';
import type { RunFolder } from '../../sources/native/run-folder';
import type { TrackedRun } from '../runs/tracked-run';

/** A sentence for each output that some of these chunks have not left. */
export async function missingOutputs(tracked: TrackedRun, folder: RunFolder, chunks: readonly number[]) {
  const { run } = tracked;
  const { axes, outputs } = run.spec;
  const lasts = chunks.flatMap((chunk) => tracked.lastOf(chunk) ?? []).filter(isLaunched);
  const sentences: string[] = [];
  for (const { file, keep } of outputs) {
    const places = lasts.flatMap((last) => [
      { chunk: last.chunk, path: `${outputsOf(run.folder, last)}/${file}` },
      ...(keep === null ? [] : [{ chunk: last.chunk, path: filledIn(keep, axes, last.chunk) }]),
    ]);
    const sizes = places.length > 0 ? await folder.sizesOf(places.map(({ path }) => path)) : [];
    const found = new Set(places.flatMap(({ chunk }, i) => (sizes[i] === null ? [] : chunk)));
    const lacking = chunks.filter((chunk) => !found.has(chunk));
    if (lacking.length > 0)
      sentences.push(
        `There is no ${file} of ${describeChunks(axes, formatRanges(lacking))}, so the result will lack it.`,
      );
  }
  return sentences;
}
