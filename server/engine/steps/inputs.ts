/**
 * What a chunk is given, and whether a try still rests on it. A change outdates later chunks as it is committed. The
 * digests are for when that was not seen: after a correction, an adoption or a restored database.
 */
import { crc32 } from 'node:zlib';
import { isLaunched, isLive, isResult, type LaunchedAttempt } from '../../model/attempt/attempt';
import { stateOfCell, toCell } from '../../model/attempt/states';
import { numbersIn } from '../../model/ranges';
import { changedInVersion } from '../../model/run/run';
import { stepNameOf } from '../../model/steps/names';
import { isSkipped, restAfter } from '../../model/steps/readiness';
import type { InputGroup } from '../../sources/native/run-folder';
import type { Placed } from '../../store/attempts';
import type { TrackedRun } from '../runs/tracked-run';
import { type Gate, gateOf } from './gate';
import { outdate } from './resting';

/** The array of each chunk's current try. A chunk without a try has 0 if it was marked done, and otherwise -1. */
function triesOf(earlier: TrackedRun, chunks: readonly number[]): InputGroup['chunks'] {
  const isDone = (chunk: number) => earlier.cellOf(chunk) === toCell('done');
  const stored = new Map<number, Placed>();
  for (const one of earlier.store.attempts.placed(chunks.filter(isDone))) stored.set(one.chunk, one);
  return chunks.map((chunk) => {
    const live = earlier.live.get(chunk);
    if (live && isLaunched(live) && !live.redone) return { chunk, array: live.array, outputs: live.outputs };
    return stored.get(chunk) ?? { chunk, array: isDone(chunk) ? 0 : -1, outputs: [] };
  });
}

function groupOf(earlier: TrackedRun, inputs: readonly number[]): InputGroup & { digest: number } {
  const chunks = triesOf(earlier, inputs);
  const digest = crc32(
    `${stepNameOf(earlier.run.spec)} ${chunks.map(({ chunk, array }) => `${chunk}.${array}`).join()}`,
  );
  return { run: earlier.run, chunks, digest };
}

/**
 * Gives a chunk's inputs, as one group for each earlier step and without the skipped ones. Chunks with the same inputs
 * share a group, so `make` is called once for it.
 */
export function inputGroups<Group>(tracked: TrackedRun, make: (earlier: TrackedRun, inputs: number[]) => Group) {
  const feeds = (gateOf(tracked)?.feeds ?? []).map((feed) => ({ feed, known: new Map<number, Group>() }));
  return (chunk: number): Group[] =>
    feeds.map(({ feed, known }) => {
      const { earlier } = feed;
      const key = feed.link.later.keyOf(chunk);
      const inputs = () => [...feed.inputsOf(chunk)].filter((input) => !isSkipped(earlier.cellOf(input)));
      const group = known.get(key) ?? make(earlier, inputs());
      known.set(key, group);
      return group;
    });
}

/** The inputs of a step's chunks as they are now. It must not be kept across a wait. */
export class PresentInputs {
  readonly groupsOf: (chunk: number) => ReturnType<typeof groupOf>[];

  constructor(private readonly tracked: TrackedRun) {
    this.groupsOf = inputGroups(tracked, groupOf);
  }

  /** Null in a first step. */
  digestOf(chunk: number): number | null {
    const digests = this.groupsOf(chunk).map(({ digest }) => digest);
    return digests.length > 0 ? crc32(digests.sort().join()) >>> 1 : null;
  }

  /** A new try would be given the same inputs and values. */
  holdFor(attempt: LaunchedAttempt): boolean {
    return attempt.inputs === this.digestOf(attempt.chunk) && !hasOtherValues(this.tracked, attempt.chunk, attempt);
  }
}

/** A chunk that was marked done has no try, and counts as being of the version before this one. */
function hasOtherValues(tracked: TrackedRun, chunk: number, attempt: LaunchedAttempt | undefined): boolean {
  const { spec, version: present } = tracked.run;
  return (attempt ? tracked.arrayOf(attempt).version : present - 1) < changedInVersion(spec, chunk);
}

/** The try that its state rests on. Null if its state rests on none. */
function basisOf(tracked: TrackedRun, chunk: number): { attempt: LaunchedAttempt | undefined } | null {
  const state = stateOfCell(tracked.cellOf(chunk));
  if (!tracked.live.has(chunk) && state !== 'done' && state !== 'failed') return null;
  const last = tracked.lastOf(chunk);
  const isBasis = last && isLaunched(last) && (isLive(last) || isResult(last) || last.state === state);
  return isBasis ? { attempt: last } : state === 'done' ? { attempt: undefined } : null;
}

/** Outdates the chunks whose values have changed. One that has failed stays failed until it is resumed. */
function reviewValues(tracked: TrackedRun): void {
  const changed = (tracked.run.spec.changed ?? []).flatMap(({ chunks }) => [...numbersIn(chunks)]);
  const rests = changed.flatMap((chunk) => {
    if (!tracked.live.has(chunk) && stateOfCell(tracked.cellOf(chunk)) === 'failed') return [];
    const basis = basisOf(tracked, chunk);
    if (!basis || !hasOtherValues(tracked, chunk, basis.attempt)) return [];
    const rest = restAfter(tracked.cellOf(chunk), tracked.live.get(chunk), { isOutdated: true, lacksInputs: false });
    return rest && !isSkipped(tracked.cellOf(chunk)) ? [[chunk, rest] as const] : [];
  });
  outdate(tracked, new Map(rests), 'values');
}

function reviewInputs(gate: Gate): void {
  const { tracked } = gate;
  const inputs = new PresentInputs(tracked);
  gate.settle(
    Array.from(tracked.cells, (_, i) => i + 1),
    (chunk) => {
      const basis = basisOf(tracked, chunk);
      if (!basis) return false;
      return basis.attempt ? basis.attempt.inputs !== inputs.digestOf(chunk) : !gate.isOpenFor(chunk);
    },
  );
}

/** Outdates each chunk whose values or inputs are no longer those of its try. The steps are in their order. */
export function review(steps: readonly TrackedRun[]): void {
  for (const gate of steps.flatMap((tracked) => gateOf(tracked) ?? [])) gate.awaitsReview = true;
  for (const tracked of steps) {
    const gate = gateOf(tracked);
    reviewValues(tracked);
    if (!gate) continue;
    gate.awaitsReview = false;
    reviewInputs(gate);
  }
}
