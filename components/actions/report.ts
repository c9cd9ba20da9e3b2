import type { ActionResult } from '@/server/model/api/views';
import type { Verb } from '@/server/model/attempt/states';
import { describeOutdated } from '@/server/model/steps/outdated';
import { plural } from '@/server/model/units';
import { formatCount } from '../ui/format';

export const actionWords: Record<Verb, { label: string; doing: string; skipped: string }> = {
  kill: { label: 'Kill', doing: 'Killing', skipped: 'had already ended' },
  hold: { label: 'Hold', doing: 'Holding', skipped: 'could not be held' },
  release: { label: 'Release', doing: 'Releasing', skipped: 'nobody had held' },
  resume: { label: 'Resume', doing: 'Resuming', skipped: 'did not need it' },
  again: { label: 'Run again', doing: 'Resuming', skipped: 'did not need it' },
};

export const withOutdated = (text: string, result: ActionResult) => `${text} ${describeOutdated(result) ?? ''}`.trim();

export function reportCorrection(result: ActionResult): string {
  const { added, reached } = result;
  const resumed = reached > 0 ? `Resume reached ${plural(reached, 'chunk')}.` : 'No chunk needed a resume.';
  return withOutdated(
    `The run is corrected${added ? `, and has ${plural(added, 'new chunk')}` : ''}. ${resumed}`,
    result,
  );
}

/** For a toast. It throws where nothing was reached, which is no success. */
export function reportAction(verb: Verb, result: ActionResult, noun = 'chunk'): string {
  const { reached, skipped, note } = result;
  const words = actionWords[verb];
  const rest = skipped > 0 && !note ? `, and passed over ${formatCount(skipped)} that ${words.skipped}` : '';
  const text = `${words.label} reached ${reached > 0 ? plural(reached, noun) : `no ${noun}`}${rest}.${note ? ` ${note}` : ''}`;
  if (reached === 0) throw new Error(text);
  return withOutdated(text, result);
}
