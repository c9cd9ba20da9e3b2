/** What of a run would wait for chunkwatch, if that were stopped now. */
import { sum } from '../../model/lists';
import { isFetched } from '../../model/run/run';
import { plural } from '../../model/units';
import type { Whole } from '../steps/whole';

export function whatWaits({ members, awaited }: Whole, hasRelay: boolean): string[] {
  const unfinished = members.filter(({ isFinished }) => !isFinished);
  const waiting = unfinished.filter(({ counts }) => counts.waiting > 0);
  const unsent = sum(waiting.map(({ run, counts }) => (run.spec.step?.after.length ? 0 : counts.waiting)));
  const needRelay = [
    unsent > 0 && `${plural(unsent, 'chunk')} not yet submitted`,
    unfinished.length > 0 && 'retries',
    waiting.some(({ run: { spec } }) => spec.step?.after.length && !spec.step.isMerge) && 'later steps',
    waiting.some(({ run }) => run.spec.step?.isMerge) && 'mergeTo',
  ];
  const beyondRelay = [unfinished.some(({ run }) => run.spec.retry.exit > 0) && 'retries after an error exit'];
  const fetches = members.some(({ run: { spec } }) => spec.fetch === 'live' && spec.outputs.some(isFetched));
  return [
    ...(awaited ? [`its start after ${awaited.name}`] : hasRelay ? beyondRelay : needRelay),
    fetches && 'fetching outputs',
  ].filter((phrase) => phrase !== false);
}
