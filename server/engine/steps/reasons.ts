/** What a chunk waits for and what uses it, for people. */
import type { LinkedChunks } from '../../model/api/views';
import { byUrgency, cellAtRest, countCells, describeCounts, stateOfCell } from '../../model/attempt/states';
import { formatRanges } from '../../model/ranges';
import { chunkName } from '../../model/run/coordinates';
import { describeChunks } from '../../model/run/names';
import { stepNameOf } from '../../model/steps/names';
import { isSettledInput } from '../../model/steps/readiness';
import type { TrackedRun } from '../runs/tracked-run';
import { gateOf } from './gate';
import type { Whole } from './whole';

const maxLinked = 8;

const titleOf = ({ run }: TrackedRun) => stepNameOf(run.spec) || run.spec.name;

function linked(other: TrackedRun, all: Iterable<number>): LinkedChunks {
  const chunks = [...all];
  const stateOf = (chunk: number) => stateOfCell(other.cellOf(chunk));
  const first = byUrgency.flatMap((state) => chunks.filter((chunk) => stateOf(chunk) === state).slice(0, maxLinked));
  return {
    run: other.run.id,
    step: titleOf(other),
    counts: countCells(chunks.map((chunk) => other.cellOf(chunk))),
    total: chunks.length,
    first: first
      .slice(0, maxLinked)
      .map((index) => ({ index, name: chunkName(other.run.spec.axes, index), state: stateOf(index) })),
  };
}

export function linksOfChunk(tracked: TrackedRun, chunk: number): Record<'inputs' | 'usedBy', LinkedChunks[]> {
  const gate = gateOf(tracked);
  return {
    inputs: gate?.feeds.map((feed) => linked(feed.earlier, feed.inputsOf(chunk))) ?? [],
    usedBy:
      gate?.later.map(({ feed }) => linked(feed.later, feed.usersOf(chunk))).filter(({ total }) => total > 0) ?? [],
  };
}

export function describeAwaited({ id, awaited }: Whole): string | null {
  if (!awaited) return null;
  if (awaited.state === null)
    return `It waits for ${awaited.name} (${awaited.id}), which is not here. Adopt that run, or go on without it: chunkwatch resume ${id}`;
  return `It waits until ${awaited.name} (${awaited.id}) is done, which is now ${awaited.state}.`;
}

/** Null if nothing but its own step holds it up. */
export function whyItWaits(whole: Whole, tracked: TrackedRun, chunk: number): string | null {
  const feeds = gateOf(tracked)?.feeds ?? [];
  const cell = tracked.cellOf(chunk);
  if (cell === cellAtRest('skipped')) return null;
  const empty = cell === cellAtRest('without-inputs') && feeds.find((feed) => feed.emptiness()(chunk));
  if (empty && [...empty.inputsOf(chunk)].length === 0) return `No chunk of ${titleOf(empty.earlier)} has its values.`;
  if (empty) return `All its inputs from ${titleOf(empty.earlier)} are skipped, and it comes back with them.`;
  const awaited = feeds.flatMap((feed) => {
    const { earlier } = feed;
    const pending = [...feed.inputsOf(chunk)].filter(
      (one) => !isSettledInput(earlier.cellOf(one), earlier.live.has(one)),
    );
    if (pending.length === 0) return [];
    const { done, ...counts } = countCells(pending.map((one) => earlier.cellOf(one)));
    const states = [describeCounts({ ...counts, done: 0 }), done > 0 && `${done} done and yet to be confirmed`];
    const { axes } = earlier.run.spec;
    const what = axes.length > 0 ? `${describeChunks(axes, formatRanges(pending))} of ` : '';
    return `${what}${titleOf(earlier)}: ${states.filter(Boolean).join(', ')}`;
  });
  return describeAwaited(whole) ?? (awaited.length > 0 ? `It waits for ${awaited.join('; and for ')}.` : null);
}
