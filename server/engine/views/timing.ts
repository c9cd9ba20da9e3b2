import { adviceFor } from '../../model/advice';
import { groupBy } from '../../model/lists';
import { round, summarise } from '../../model/statistics';
import type { ProfileView, TimingView } from '../../model/views';
import type { TrackedRun } from '../tracked-run';

const maxBars = 400;

/** Each phase's seconds, in the order in which the phases first appear. */
function byPhase(rows: readonly { phases: Record<string, number> }[]): Map<string, number[]> {
  const values = new Map<string, number[]>([
    ['queue', []],
    ['setup', []],
  ]);
  for (const { phases } of rows) {
    for (const [name, seconds] of Object.entries(phases)) {
      if (!values.has(name)) values.set(name, []);
      values.get(name)?.push(seconds);
    }
  }
  return new Map([...values].filter(([, seconds]) => seconds.length > 0));
}

export function profile(tracked: TrackedRun): ProfileView {
  const { attempts } = tracked.store;
  const { spent, tally } = tracked.run;
  const { first, last } = attempts.span();
  const chunks = first === null || last === null ? null : Math.max(0, last - first) / 1000;
  const phases = [...byPhase(attempts.successfulPhases())].map(
    ([name, seconds]) => [name, summarise(seconds)] as const,
  );
  return {
    phases: Object.fromEntries(phases),
    metrics: {},
    settings: (tracked.source.kind === 'follower' && tracked.source.settings?.(tracked.run)) || {},
    totals: {
      total:
        chunks === null ? null : round(spent.setup + spent.upload + chunks + spent.transferBack + (spent.merge ?? 0)),
      setup: round(spent.setup),
      upload: round(spent.upload),
      chunks,
      transferBack: tally.fetched > 0 ? round(spent.transferBack) : null,
      merge: spent.merge,
    },
    advice: adviceFor(tracked.run, tracked.cells.length),
  };
}

export function timing(tracked: TrackedRun): TimingView {
  const rows = tracked.store.attempts.successfulPhases();
  const width = Math.ceil(rows.length / maxBars);
  const bins = groupBy(rows.entries(), ([i]) => Math.floor(i / width));
  const bars = [...bins.values()].map((entries) => {
    const bin = entries.map(([, row]) => row);
    const means = [...byPhase(bin)].map(
      ([name, seconds]) => [name, round(seconds.reduce((a, b) => a + b) / bin.length)] as const,
    );
    return { from: bin[0]?.chunk ?? 0, to: bin.at(-1)?.chunk ?? 0, seconds: Object.fromEntries(means) };
  });
  return { phases: [...byPhase(rows).keys()], bars };
}
