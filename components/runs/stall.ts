/** Runs that cannot go on by themselves. */
import type { RunView } from '@/server/model/api/views';
import { isLinked } from '../steps/members';

/** Chunks wait, and nothing will submit them. Those that wait for held chunks of another step or run are not stalled. */
export function isStalled(run: RunView): boolean {
  const mayWaitForOthers = isLinked(run) || run.awaits !== undefined;
  return run.state === 'held' && run.counts.waiting > 0 && (run.stall !== null || !mayWaitForOthers);
}

/** Its folder, or the scripts in it, must be written anew before anything is resumed. */
export const needsFolder = ({ stall }: RunView) => stall?.remedy === 'update';
