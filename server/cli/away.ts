import type { RunView } from '../model/api/views';
import { describeAway, wantsRelay } from '../model/run/away';

/** What a running run does with the laptop shut. */
export function awayLines({ away, cluster }: RunView): string[] {
  if (!away) return [];
  const hint = wantsRelay(away) ? ' The Clusters page offers a relay for that.' : '';
  const problem = away.problem ? [`The relay has a problem. ${away.problem}`] : [];
  return [describeAway(away, cluster) + hint, ...problem];
}

/** A run that has only just been started has submitted nothing yet, so a count of such chunks would mislead. */
export function awayLinesAtStart(run: RunView): string[] {
  if (!run.away || run.awaits) return awayLines(run);
  const waits = run.away.waits.map((phrase) =>
    phrase.includes('submitted') ? 'chunks that do not fit in the queue' : phrase,
  );
  return ['Its first jobs are being submitted.', ...awayLines({ ...run, away: { ...run.away, waits } })];
}
