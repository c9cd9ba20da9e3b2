/** Keeps the held, killed and skipped chunks in the run's folder too, so that they stay so when it is adopted. */
import { createHash } from 'node:crypto';
import { type ChunkState, toCell } from '../../model/attempt/states';
import type { UserAction } from '../../model/attempt/intents';
import { numbersIn, type Range } from '../../model/ranges';
import type { Holds, RunFolder } from '../../sources/native/run-folder';
import type { TrackedRun } from '../runs/tracked-run';
import { lastArrayOf } from './submitter';

function rangesIn({ cells, counts }: TrackedRun, state: ChunkState): Range[] {
  const cell = toCell(state);
  const ranges: Range[] = [];
  for (let at = counts[state] > 0 ? cells.indexOf(cell) : -1; at >= 0; at = cells.indexOf(cell, at)) {
    const from = at + 1;
    while (cells[at] === cell) at++;
    ranges.push([from, at]);
  }
  return ranges;
}

/** Null when the folder has them already. */
export function unrecordedHolds(tracked: TrackedRun): { holds: Holds; digest: string | null } | null {
  const skipped = rangesIn(tracked, 'skipped');
  const chunks = {
    held: rangesIn(tracked, 'held'),
    killed: rangesIn(tracked, 'killed'),
    ...(skipped.length > 0 && { skipped }),
  };
  const isEmpty = Object.values(chunks).every(({ length }) => length === 0);
  const digest = isEmpty ? null : createHash('sha256').update(JSON.stringify(chunks)).digest('base64url').slice(0, 16);
  return digest === tracked.run.recordedHolds ? null : { holds: { arrays: lastArrayOf(tracked), ...chunks }, digest };
}

export async function recordHolds(tracked: TrackedRun, folder: RunFolder): Promise<void> {
  const unrecorded = unrecordedHolds(tracked);
  if (!unrecorded) return;
  // Until the write is known to have ended, the folder may have either version.
  tracked.commit({ run: { recordedHolds: 'unknown' } });
  await folder.writeHolds(tracked.run, unrecorded.holds);
  tracked.commit({ run: { recordedHolds: unrecorded.digest } });
}

/** What the user had asked of each chunk. */
export function wishesIn(holds: Holds | null): Map<number, UserAction> {
  const wishes = new Map<number, UserAction>();
  for (const chunk of numbersIn(holds?.held ?? [])) wishes.set(chunk, 'hold');
  for (const chunk of numbersIn(holds?.killed ?? [])) wishes.set(chunk, 'kill');
  for (const chunk of numbersIn(holds?.skipped ?? [])) wishes.set(chunk, 'skip');
  return wishes;
}
