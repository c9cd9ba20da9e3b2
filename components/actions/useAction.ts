import { useMutation } from '@tanstack/react-query';
import { type Action, type Counts, reachedBy, sumCounts } from '@/server/model/attempt/states';
import { plural } from '@/server/model/units';
import type { ActionResult, ResumeRequest, RunView } from '@/server/model/api/views';
import { call } from '../data/api';
import { keys, refresh } from '../data/client';
import { isStalled, needsFolder } from '../runs/stall';
import { capitalise, formatCount } from '../ui/format';
import { withToast } from '../ui/Toasts';
import { leftByHand } from './ByHand';

/** The chunks that an action is aimed at. */
export interface Target {
  run: RunView;
  counts: Counts;
  /** As in `1-4,7`; the whole run without it. A function, since a long list is only worth writing on a click. */
  only?: () => string;
}

export const actionWords: Record<Action, { doing: string; skipped: string }> = {
  kill: { doing: 'Killing', skipped: 'had already ended' },
  hold: { doing: 'Holding', skipped: 'could not be held' },
  resume: { doing: 'Resuming', skipped: 'did not need it' },
};

export const reach = (action: Action, counts: Counts) => sumCounts(counts, reachedBy[action]);

/** As `reach`, less the chunks for which a stalled run makes the action idle. */
export function usefulReach(action: Action, { run, counts }: Target): number {
  if (action === 'resume') return needsFolder(run) ? 0 : reach(action, counts);
  // What waits is as good as held already, and another tool's unsubmitted chunk has no job to kill.
  const skipsWaiting = isStalled(run) && (action === 'hold' || !needsFolder(run));
  return reach(action, counts) - (skipsWaiting ? counts.waiting : 0);
}

export function reportAction(action: Action, result: ActionResult, noun = 'chunk'): string {
  const { reached, skipped, note, byHand } = result;
  if (byHand) leftByHand.set(result);
  const rest = skipped > 0 && !note ? `, and skipped ${formatCount(skipped)} that ${actionWords[action].skipped}` : '';
  return `${capitalise(action)} reached ${plural(reached, noun)}${rest}.${note && !byHand ? ` ${note}` : ''}`;
}

export function useAction(action: Action, target: Target) {
  const { run, only } = target;
  const count = run.can.includes(action) ? usefulReach(action, target) : 0;
  const { mutate, isPending } = useMutation({
    mutationFn: (request: ResumeRequest) =>
      withToast(
        request.cause || request.update || request.redo || request.unfinished
          ? 'Resuming…'
          : `${actionWords[action].doing} ${plural(count, 'chunk')}…`,
        async () => {
          const body = { ...request, only: only?.() };
          const result = await call(`POST /runs/{id}/${action}`, { params: { id: run.id }, body });
          void refresh(keys.details(run.id));
          // The chunks that waited go on too, so it would be wrong to call them skipped.
          if (request.update && needsFolder(run)) return 'The folder is back, and the run goes on.';
          return reportAction(action, result);
        },
      ),
  });
  return { count, send: mutate, isPending };
}
