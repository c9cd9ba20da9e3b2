import type { RunView } from '../model/api/views';
import { describeAway, wantsRelay } from '../model/run/away';

/** What a running run does with the laptop shut. */
export function awayLines({ away, cluster }: RunView): string[] {
  if (!away) return [];
  const hint = wantsRelay(away) ? ' The Clusters page offers a relay for that.' : '';
  const problem = away.problem ? [`The relay has a problem. ${away.problem}`] : [];
  return [describeAway(away, cluster) + hint, ...problem];
}
