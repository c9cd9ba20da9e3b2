/** A run with its steps and merges, as one. */
import type { FailureGroup, RunView, StepView } from '../../model/api/views';
import { jointState } from '../../model/attempt/states';
import { sum } from '../../model/lists';
import { jointShape, stepNameOf } from '../../model/steps/names';
import type { Home } from '../../system/paths';
import { allOf, type Named } from '../runs/registry';
import type { TrackedRun } from '../runs/tracked-run';
import { describeAwaited } from '../steps/reasons';
import type { Whole } from '../steps/whole';
import { describeMerge } from './chunks';
import { usageOf } from './cost';
import { failureGroups, runView } from './run';
import { timesLeft } from './time-left';

function mergeNotice(merge: TrackedRun): string | null {
  const { failed, killed, held } = merge.counts;
  if (failed > 0) return `The merge on the cluster has failed. ${describeMerge(merge) ?? ''}`.trim();
  return killed + held > 0 ? `The merge on the cluster is ${killed > 0 ? 'killed' : 'held'}.` : null;
}

function stepView(whole: Whole, tracked: TrackedRun, home: Home, times: ReturnType<typeof timesLeft>): StepView {
  const plain = runView(tracked, home);
  if (!tracked.links) return plain;
  const own = {
    ...plain,
    timeLeft: times.of(tracked),
    notice: plain.notice ?? (plain.counts.waiting > 0 ? describeAwaited(whole) : null),
  };
  const merge = whole.mergeOf(tracked);
  if (!merge) return own;
  const ofMerge = runView(merge, home);
  return {
    ...own,
    state: jointState([own.state, ofMerge.state]),
    stale: own.stale ?? ofMerge.stale,
    notice: own.notice ?? (tracked.isFinished ? (ofMerge.notice ?? mergeNotice(merge)) : null),
    warnings: [...own.warnings, ...ofMerge.warnings],
    pending: own.pending + ofMerge.pending,
    usage: usageOf([tracked, merge]),
    merge: ofMerge,
  };
}

function joined(whole: Whole, steps: [StepView, ...StepView[]], timeLeft: RunView['timeLeft']): RunView {
  const [first] = steps;
  /** Of the first step that has one. It is said of the whole if all say the same. */
  const said = (key: 'stale' | 'notice' | 'setupFailure' | 'redoWarning') => {
    const step = steps.find((one) => one[key]);
    if (!step || key === 'stale' || steps.every((one) => one[key] === step[key])) return step?.[key] ?? null;
    return `${step.step?.name}: ${step[key]}`;
  };
  const total = (of: (step: StepView) => number) => sum(steps.map(of));
  const fetching = steps.filter(({ collection }) => collection.folder !== null);
  return {
    ...first,
    id: whole.id,
    name: whole.name,
    folder: whole.folder,
    submitFolder: null,
    state: jointState(steps.map(({ state }) => state)),
    stale: said('stale'),
    notice: said('notice'),
    setupFailure: said('setupFailure'),
    redoWarning: said('redoWarning'),
    stall: steps.find(({ stall }) => stall)?.stall ?? null,
    warnings: [...new Set(steps.flatMap(({ warnings }) => warnings))],
    total: total((step) => step.total),
    shape: jointShape(steps),
    columns: [...new Set(steps.flatMap(({ columns }) => columns))],
    pictures: [...new Set(steps.flatMap(({ pictures }) => pictures))],
    counts: whole.counts,
    advice: steps.flatMap(({ step, advice }) => advice.map((line) => `${step?.name}: ${line}`)),
    pending: total((step) => step.pending),
    maxRunning: steps.every(({ maxRunning }) => maxRunning === first.maxRunning) ? first.maxRunning : null,
    memoryBytes: Math.max(...steps.map(({ memoryBytes }) => memoryBytes ?? 0)) || null,
    peakBytes: Math.max(...steps.map(({ peakBytes }) => peakBytes ?? 0)) || null,
    meanSeconds: null,
    usage: usageOf(whole.members),
    timeLeft,
    collection: {
      fetched: total((step) => step.collection.fetched),
      merged: fetching.length > 0 && fetching.every(({ collection }) => collection.merged),
      bytes: total((step) => step.collection.bytes),
      folder:
        fetching.findLast(({ collection }) => collection.fetched > 0)?.collection.folder ??
        fetching.at(-1)?.collection.folder ??
        null,
    },
    guarded: undefined,
    series: {
      curves: [...new Set(steps.flatMap(({ series }) => series.curves))],
      revision: total((step) => step.series.revision),
    },
    step: undefined,
    merge: undefined,
    steps,
  };
}

export function viewOf({ whole, steps: [first, ...others], isWhole }: Named, home: Home): RunView {
  const times = timesLeft(whole);
  const one = (tracked: TrackedRun) => stepView(whole, tracked, home, times);
  const view = isWhole ? joined(whole, [one(first), ...others.map(one)], times.ofAll()) : one(first);
  const away = view.state === 'running' && !view.step && first.driver.turns?.away;
  return away ? { ...view, away } : view;
}

export const wholeView = (whole: Whole, home: Home) => viewOf(allOf(whole), home);

/** What the steps give for a list, each entry with its step's name. Of one step, that list as it is. */
export async function ofEachStep<Entry extends object>(
  { isWhole }: Named,
  steps: readonly TrackedRun[],
  listOf: (tracked: TrackedRun) => Entry[] | Promise<Entry[]>,
): Promise<(Entry & { step?: string })[]> {
  const lists: (Entry & { step?: string })[][] = [];
  for (const tracked of steps) {
    const step = isWhole ? stepNameOf(tracked.run.spec) : undefined;
    const list = await listOf(tracked);
    lists.push(step ? list.map((entry) => ({ ...entry, step })) : list);
  }
  return lists.flat();
}

export const failuresOf = (named: Named): Promise<FailureGroup[]> => ofEachStep(named, named.steps, failureGroups);
