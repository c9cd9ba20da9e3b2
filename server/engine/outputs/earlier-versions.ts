/** Takes over the files that a version before schema 4 left on this machine. */
import { join } from 'node:path';
import { parseChunkList, type Range, toRanges, without } from '../../model/ranges';
import { chunkFileName } from '../../model/run/outputs';
import type { Written } from '../../store/written';
import type { Home } from '../../system/paths';
import type { TrackedRun } from '../runs/tracked-run';
import { chunksFolder, usualChunksFolder } from './paths';
import type { ResultFiles } from './result-files';
import type { Safeguard } from './safeguard';

/** Its results have no checksums, so they are recorded by their sizes. */
export function recordEarlierResults({ run, store, cells }: TrackedRun, files: ResultFiles): void {
  const { results, gaps } = run.collection;
  if (results.length === 0 || files.written.hasAny(run.id)) return;
  const records = results.flatMap(({ name, path, bytes }): Written[] => {
    const output = run.spec.outputs.find((one) => one.name === name);
    const place = files.placeOf(path);
    const record = { run: run.id, result: name, place, checksum: null, changedAt: null };
    const lacking = gaps.flatMap((gap) => (gap.output === null || gap.output === name ? gap.chunks : [])).join();
    const held = without([[1, cells.length]], lacking ? toRanges(parseChunkList(lacking, cells.length)) : []);
    // A list of jobs holds none of their outputs.
    const holdsChunks = output !== undefined || !path.endsWith('.csv');
    if (bytes !== null || !output)
      return [{ ...record, path: place, bytes: bytes ?? 0, chunks: holdsChunks ? held : [] }];
    return store.attempts.results().flatMap(({ chunk, outputs }) => {
      const size = outputs.find((one) => one.name === name)?.bytes;
      const chunks: Range[] = [[chunk, chunk]];
      if (size === undefined || without(chunks, held).length > 0) return [];
      return { ...record, path: join(place, chunkFileName(output, run.spec.axes, chunk)), bytes: size, chunks };
    });
  });
  files.written.save(records);
}

/** With an output named `chunks`, its fetched chunks lay within that output's result. */
export async function moveEarlierChunks({ run }: TrackedRun, home: Home, safeguard: Safeguard): Promise<void> {
  const from = usualChunksFolder(home, run);
  const to = chunksFolder(home, run);
  for (const { name } of from === to ? [] : run.spec.outputs)
    await safeguard.renameChunks(join(from, name), join(to, name));
}
