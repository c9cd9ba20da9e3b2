/** Whether a run goes on with the laptop shut, for the page and the commands alike. */
import type { AwayView } from '../api/away-views';

const inWords = new Intl.ListFormat('en-GB');

/** A relay would change what waits. It neither fetches nor starts a run after another. */
export const wantsRelay = ({ goesOn, waits, problem }: AwayView) =>
  !goesOn && problem === null && waits.some((phrase) => !/^(?:fetching|its start)/.test(phrase));

export function describeAway({ goesOn, waits }: AwayView, cluster: string): string {
  // Jobs on this machine stop with it.
  const when = cluster === 'local' ? 'With chunkwatch stopped' : 'With the laptop shut';
  const waiting = inWords.format(waits);
  if (goesOn) return `${when}, the relay carries this run on${waiting && `; only ${waiting} would wait`}.`;
  if (waiting) return `${when}, submitted jobs go on, but ${waiting} would wait.`;
  return `${when}, this run ends by itself: all of it is in the queue.`;
}
