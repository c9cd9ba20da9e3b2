/** Where a run's chunks stand, as the relay is to know it. */
import { type Attempt, isLaunched, type LiveAttempt } from '../../model/attempt/attempt';
import { wantedAfter } from '../../model/attempt/intents';
import { causeOfCell, stateOfCell } from '../../model/attempt/states';
import { type BatonStep, onlyChunkwatch, type Row, type Stretch } from '../../model/relay/baton';
import { Kinds } from '../../model/relay/kinds';
import { triesLeft } from '../../model/run/retry';
import type { Run } from '../../model/run/run';
import type { Handover } from '../../relay/relay-folder';
import { lastArrayOf } from '../launched/submitter';
import type { TrackedRun } from '../runs/tracked-run';
import { gateOf } from '../steps/gate';
import type { Whole } from '../steps/whole';
import { formsOf, planKeyOf, type Setting } from './plan';

const resting = (state: Row['state'], array = 0): Row => ({
  state,
  array,
  tries: 0,
  kind: 0,
  nodes: 0,
  continues: 0,
  cause: state === 'left' ? 'unsure' : null,
});

const rowKeys = Object.keys(resting('done')) as (keyof Row)[];

/** Nothing is wanted of it, except perhaps that it be submitted anew if it has not begun. */
const goesItsWay = ({ redone, watch: { next, stop } }: LiveAttempt) =>
  !redone && !next && (!stop || (stop.ifUnstarted && stop.outcome.state === 'waiting'));

function rowsOf(tracked: TrackedRun, step: number, kinds: Kinds): (chunk: number) => Row {
  const { run, store } = tracked;
  const tried = new Set(store.attempts.chunksWithVoidTries());
  const results = new Map(gateOf(tracked)?.later.length ? store.attempts.arraysOfResults() : []);

  const going = (chunk: number, live: LiveAttempt | undefined): Omit<Row, 'state' | 'cause'> => {
    const earlier: Attempt[] = tried.has(chunk) ? store.attempts.ofChunk(chunk).slice(0, live && live.number - 1) : [];
    const last = live ?? earlier.findLast(isLaunched);
    const next = tracked.resourcesOf(chunk);
    const failed = stateOfCell(tracked.cellOf(chunk)) === 'failed' ? last : undefined;
    const current = live ?? failed;
    const asking = {
      typed: tracked.typedResourcesOf(chunk),
      asked: current ? tracked.arrayOf(current).resources : next,
      next,
    };
    const left = triesLeft(run.spec.retry, earlier);
    const kind = kinds.numberOf(step, run.spec.retry, asking);
    return { array: last?.array ?? 0, tries: last?.number ?? 0, kind, nodes: left.node, continues: left.continue };
  };

  return (chunk) => {
    const cell = tracked.cellOf(chunk);
    const live = tracked.live.get(chunk);
    const state = stateOfCell(cell);
    if (state === 'skipped') return resting(state);
    if (live && !goesItsWay(live)) {
      const wanted = wantedAfter(live);
      return resting(wanted === 'held' || wanted === 'killed' ? wanted : 'left');
    }
    if (!live && state === 'done') return resting(state, results.get(chunk));
    if (!live && (state === 'held' || state === 'killed')) return resting(state);
    const row = going(chunk, live);
    if (!live && state === 'failed') return { ...row, state, cause: causeOfCell(cell) };
    if (run.stall || (!live && row.kind === onlyChunkwatch)) return resting('left');
    return { ...row, state: live ? 'live' : 'waiting', cause: null };
  };
}

function batonStep(tracked: TrackedRun, step: number, kinds: Kinds): BatonStep {
  const { run, cells, live } = tracked;
  const rowOf = rowsOf(tracked, step, kinds);
  const stretches: Stretch[] = [];
  for (let chunk = 1; chunk <= cells.length; chunk++) {
    const row = rowOf(chunk);
    const last = stretches.at(-1);
    if (last && rowKeys.every((key) => last[key] === row[key])) last.to = chunk;
    else stretches.push({ ...row, from: chunk, to: chunk });
  }
  return {
    run,
    // chunkwatch writes its next array before it takes a turn for it, so that number is not the relay's to use.
    nextArray: lastArrayOf(tracked) + 2,
    holdAfter: run.guard.isArmed ? run.spec.retry.holdAfter : 0,
    arrays: [...new Set(Array.from(live.values(), (attempt) => tracked.arrayOf(attempt)))],
    stretches,
  };
}

export function handoverOf(whole: Whole, setting: Setting): Handover {
  const { config, room, endings } = setting;
  const kinds = new Kinds(config);
  const steps = whole.members.map((tracked, i) => batonStep(tracked, i, kinds));
  return {
    baton: { steps, kinds: kinds.all(), room, endings, hasFailed: whole.members.some(({ run }) => run.hasFailed) },
    lacksKinds: kinds.isFull,
    planKey: planKeyOf(whole, setting),
    formsOf: (kind) => formsOf((steps[kind.step] as BatonStep).run, kind, setting),
  };
}

/** The same for two that tell the relay the same. Of a run, only its limit changes without a new plan. */
export const gistOf = (handover: Handover | null) =>
  JSON.stringify(handover, (key, value: unknown) => (key === 'run' ? (value as Run).spec.maxRunning : value));
