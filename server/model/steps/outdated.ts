import type { ActionResult } from '../api/views';
import { sum } from '../lists';
import { plural } from '../units';

/** `This outdates 3 chunks, which then run again: 2 of climatology, 1 of plot.` Null if it outdates none. */
export function describeOutdated({ outdated = [] }: Pick<ActionResult, 'outdated'>): string | null {
  const total = sum(outdated.map(({ count }) => count));
  const steps = outdated.map(({ run, count }) => `${count.toLocaleString('en')} of ${run.replace(/.*\//, '')}`);
  const then = total === 1 ? 'runs' : 'run';
  return total > 0 ? `This outdates ${plural(total, 'chunk')}, which then ${then} again: ${steps.join(', ')}.` : null;
}
