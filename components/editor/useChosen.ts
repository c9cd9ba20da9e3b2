import { countIn, rangesIn, without } from '@/server/model/ranges';
import { reach, type Target } from '../actions/useAction';
import { useFailures } from '../data/details';
import { useRuns } from '../data/runs';
import { findRun } from '../steps/members';

/**
 * The chunks that a correction resumes, as they are now: a run and a group of failures go on while the user types.
 * `guarded` are the further ones that are held because the first chunks failed.
 */
export function useChosen(target: Target, group: string | null) {
  const run = findRun(useRuns().data ?? [], target.run.id)?.named ?? target.run;
  const failed = useFailures(run.id).data?.find(({ key }) => key === group);
  const only = failed?.chunks ?? target.only?.();
  if (only === undefined) return { run, only, count: reach('resume', run.counts), guarded: 0 };
  const guarded = countIn(without(rangesIn(run.guarded ?? ''), rangesIn(only)));
  return { run, only, count: failed?.count ?? reach('resume', target.counts), guarded };
}
