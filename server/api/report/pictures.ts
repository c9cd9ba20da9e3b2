import type { ReportPictures } from '../../model/api/report-views';
import type { GridView, RunView } from '../../model/api/views';
import { toCell } from '../../model/attempt/states';
import { UserError } from '../../model/errors';
import { batches } from '../../model/lists';
import { goldenRatio } from '../../model/run/brief';
import { formatSize, plural } from '../../model/units';
import { type Answer, bytesOf, type Draft } from './draft';

const maxPictures = 400;
/** After so many have had no room, the rest are not read. */
const maxMisses = 8;
const atOnce = 4;

/** In an order of which every beginning is spread over the whole run. */
function doneChunks({ cells }: GridView): number[] {
  const done = toCell('done');
  const chunks = [...Buffer.from(cells, 'base64').entries()].flatMap(([i, cell]) => (cell === done ? i + 1 : []));
  const turns = chunks.map((chunk, i) => ({ chunk, turn: (i * goldenRatio) % 1 }));
  return turns.sort((a, b) => a.turn - b.turn).map(({ chunk }) => chunk);
}

/** As many of an output's pictures as have room. */
export async function addPictures(
  draft: Draft,
  step: RunView,
  grid: GridView,
  output: string,
  room: number,
): Promise<ReportPictures> {
  const done = doneChunks(grid);
  const end = draft.size + room;
  const ask = async (index: number) => ({
    index,
    ...(await draft.ask('GET /runs/{id}/chunks/{index}/outputs/{name}', {
      params: { id: step.id, index, name: output },
    })),
  });
  const kept: Awaited<ReturnType<typeof ask>>[] = [];
  const missed: Answer[] = [];
  try {
    for (const some of batches(done.slice(0, maxPictures), atOnce)) {
      if (missed.length >= maxMisses) break;
      for (const answer of await Promise.all(some.map(ask))) {
        (draft.keep([answer], end - draft.size) ? kept : missed).push(answer);
      }
    }
  } catch (error) {
    // The rest of the report needs no cluster.
    if (!(error instanceof UserError)) throw error;
    draft.cut(step, 'pictures', `${output}: not all pictures could be read. ${error.message}`);
  }
  const chunks = kept.flatMap(({ index, result }) => (result.kind === 'picture' ? index : []));
  const hasAll = kept.length === done.length;
  if (!hasAll) {
    const tooLarge = missed[0] && chunks.length === 0;
    const why = tooLarge
      ? `. One takes ${formatSize(bytesOf(missed[0]))}, and there is room for ${formatSize(room)}`
      : '';
    const spread = chunks.length > 1 ? ', spread over the run' : '';
    draft.cut(step, 'pictures', `${output}: ${chunks.length} of ${plural(done.length, 'picture')}${spread}${why}.`);
  }
  const isSheet = hasAll && step.total <= maxPictures;
  return { run: step.id, output: draft.masked(output), chunks: chunks.sort((a, b) => a - b), isSheet };
}
