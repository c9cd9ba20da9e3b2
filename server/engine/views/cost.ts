/** What runs have used, from their running totals. */
import { fitsOf } from '../../model/analysis/advice';
import { round } from '../../model/analysis/statistics';
import type { CostView, Spending, UsageView } from '../../model/api/cost-views';
import { sum } from '../../model/lists';
import { stepNameOf } from '../../model/steps/names';
import { noTotals, type Sums, sumOf, sumsAt } from '../../model/usage/totals';
import { type Entry, type Fate, losses } from '../../model/usage/entry';
import type { Named } from '../runs/registry';
import type { TrackedRun } from '../runs/tracked-run';

const fates = ['done', 'going', ...losses] as const;

/** Gives the sums over the tries of these runs that had one of some fates. */
function sumsOver(runs: readonly TrackedRun[]): (chosen: readonly Fate[]) => Sums {
  const all = runs.map(({ run, driver }) => sumsAt(run.tally.usage ?? noTotals, driver.now()));
  return (chosen) => sumOf(all.flatMap((byFate) => chosen.map((fate) => byFate[fate])));
}

/** With no tries, nothing has been used. */
const ifKnown = (seconds: number, known: number, tries: number) =>
  known === 0 && tries > 0 ? null : round(Math.max(0, seconds));

export function usageOf(runs: readonly TrackedRun[]): UsageView {
  const over = sumsOver(runs);
  const [all, lost] = [over(fates), over(losses)];
  const figures = {
    coreSeconds: [all.coreSeconds, all.withCores, all.tries],
    cpuSeconds: [all.cpuSeconds, all.withCpu, all.tries],
    gpuSeconds: [all.gpuSeconds, all.withGpus, all.tries],
    lostCoreSeconds: [lost.coreSeconds, lost.withCores, lost.tries],
  } satisfies Record<string, Parameters<typeof ifKnown>>;
  const lacking = Object.entries(figures).flatMap(([name, [, known, tries]]) =>
    known > 0 && known < tries ? [[name, tries - known] as const] : [],
  );
  return {
    coreSeconds: ifKnown(...figures.coreSeconds),
    cpuSeconds: ifKnown(...figures.cpuSeconds),
    gpuSeconds: ifKnown(...figures.gpuSeconds),
    lostCoreSeconds: ifKnown(...figures.lostCoreSeconds),
    ...(lacking.length > 0 && { lacking: Object.fromEntries(lacking) }),
  };
}

/** Since its job last started. */
export function usageOfTry(entry: Entry | undefined) {
  const {
    cores = null,
    seconds = null,
    cpuSeconds = null,
  } = entry?.shares.findLast(({ fate }) => fate === entry.fate) ?? {};
  const isOver = entry?.fate !== 'going' && cores !== null && seconds !== null;
  return { cores, coreSeconds: isOver ? round(cores * seconds) : null, cpuSeconds: cpuSeconds && round(cpuSeconds) };
}

const chunksLeft = ({ counts, cells }: TrackedRun) =>
  cells.length - counts.done - counts.failed - counts.killed - counts.skipped;

/** What its other chunks will add, if they take what a done one did. Further failures are not foreseen. */
function coreSecondsToCome(tracked: TrackedRun): number | null {
  const left = chunksLeft(tracked);
  if (left === 0) return 0;
  const over = sumsOver([tracked]);
  const done = over(['done']);
  if (done.withCores === 0) return null;
  const saved = tracked.run.spec.retry.continue ? tracked.store.usage.continuedToSuccess() : 0;
  const begun = over(['going', 'continued']).coreSeconds - saved;
  return Math.max(0, (left * (done.coreSeconds + saved)) / done.withCores - begun);
}

function spendingOf(runs: readonly TrackedRun[]): Spending {
  const over = sumsOver(runs);
  const { tries, uncounted, withCores, coreSeconds, withBoth, busySeconds, heldSeconds } = over(fates);
  const toCome = runs.map(coreSecondsToCome);
  const isForeseen = withCores === tries && !toCome.includes(null);
  return {
    usage: usageOf(runs),
    tries,
    running: over(['going']).tries,
    uncounted,
    busy: withBoth > 0 && round(heldSeconds) > 0 ? { share: round(busySeconds / heldSeconds), tries: withBoth } : null,
    expectedCoreSeconds: isForeseen ? round(coreSeconds + sum(toCome.map((seconds) => seconds ?? 0))) : null,
    isOver: runs.every((tracked) => chunksLeft(tracked) === 0),
  };
}

export function costOf({ whole, steps, isWhole }: Named): CostView {
  const runs = whole.withMerges(steps);
  const over = sumsOver(runs);
  const nameOf = ({ run: { spec } }: TrackedRun) => stepNameOf(spec) || spec.name;
  return {
    ...spendingOf(runs),
    byFate: fates.flatMap((fate) => {
      const { tries, withCores, coreSeconds } = over([fate]);
      return tries > 0
        ? { fate, tries, coreSeconds: ifKnown(coreSeconds, withCores, tries), lacking: tries - withCores }
        : [];
    }),
    requests: steps.flatMap((tracked) =>
      fitsOf(tracked.run, tracked.counts.failed > 0).map((fit) => (isWhole ? { ...fit, step: nameOf(tracked) } : fit)),
    ),
    steps: runs.length > 1 ? runs.map((tracked) => ({ step: nameOf(tracked), ...spendingOf([tracked]) })) : [],
  };
}
