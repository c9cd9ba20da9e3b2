import { useMutation } from '@tanstack/react-query';
import { addCounts, type Counts, reachedByVerb, sumCounts, type Verb } from '@/server/model/attempt/states';
import { plural } from '@/server/model/units';
import type { ResumeRequest } from '@/server/model/api/requests';
import type { RunView } from '@/server/model/api/views';
import { call } from '../data/api';
import { keys, refresh } from '../data/client';
import { isStalled, needsFolder } from '../runs/stall';
import { mergesOf } from '../steps/members';
import { withToast } from '../ui/Toasts';
import { actionWords, reportAction } from './report';
import { openRunAgain } from './RunAgain';

/** The chunks that an action is aimed at. */
export interface Target {
  run: RunView;
  counts: Counts;
  /** As in `1-4,7`; the whole run without it. A function, since a long list is only worth writing on a click. */
  only?: () => string;
  /** Those that can be brought back. `only` leaves out every skipped chunk. */
  skipped?: { count: number; only: () => string };
}

export const reach = (verb: Verb, counts: Counts) => sumCounts(counts, reachedByVerb[verb]);

/** The action that it is, or is a part of. */
const actionOf = (verb: Verb) => (verb === 'release' || verb === 'again' ? 'resume' : verb);

/** What is done to all of a step is done to its merge too, which its counts leave out. */
export const mergeCounts = ({ run, only }: Target) => addCounts(only ? [] : mergesOf(run).map(({ counts }) => counts));

/** As `reach`, less the chunks for which a stalled run makes the action idle. Merges count where no chunk does. */
export function usefulReach(action: Verb, target: Target): number {
  const { run } = target;
  const counts = reach(action, target.counts) > 0 ? target.counts : mergeCounts(target);
  if (actionOf(action) === 'resume') return needsFolder(run) ? 0 : reach(action, counts);
  // What waits is as good as held already, and another tool's unsubmitted chunk has no job to kill.
  const skipsWaiting = isStalled(run) && (action === 'hold' || !needsFolder(run));
  return reach(action, counts) - (skipsWaiting ? counts.waiting : 0);
}

/** Opens the dialog, for a run of jobs that were submitted by hand. */
export function askToRunAgain({ run, only }: Target, { memory, time }: ResumeRequest = {}): void {
  const params = { id: run.id };
  const chosen = { only: only?.() };
  openRunAgain({
    key: `${run.id} ${chosen.only}`,
    noun: 'chunk',
    memory,
    time,
    plan: (choice) => call('POST /runs/{id}/again', { params, body: { ...choice, ...chosen } }),
    send: (request) => call('POST /runs/{id}/resume', { params, body: { ...request, ...chosen } }),
  });
}

export function useAction(verb: Verb, target: Target) {
  const { run, only } = target;
  const count = run.can.includes(actionOf(verb)) ? usefulReach(verb, target) : 0;
  const { mutate, isPending } = useMutation({
    mutationFn: (request: ResumeRequest) =>
      withToast(
        request.cause || request.redo || request.unfinished
          ? 'Resuming…'
          : `${actionWords[verb].doing} ${plural(count, 'chunk')}…`,
        async () => {
          const action = verb === 'again' ? 'resume' : verb;
          const body = { ...request, only: only?.(), part: verb === 'again' ? verb : undefined };
          const result = await call(`POST /runs/{id}/${action}`, { params: { id: run.id }, body });
          void refresh(keys.details(run.id));
          if (result.again) askToRunAgain(target, request);
          return reportAction(action, result);
        },
      ),
  });
  return { count, send: mutate, isPending };
}
