/** What the user does to a launched run. Each is stored, and so acknowledged, before anything is sent to the cluster. */
import type { ResumeRequest } from '../../model/api/requests';
import type { ActionResult } from '../../model/api/views';
import { isLaunched, type LaunchedAttempt, type Report } from '../../model/attempt/attempt';
import { applyAction, pendingAction, restart, restingState } from '../../model/attempt/intents';
import { judge } from '../../model/attempt/judge';
import { type Action, reachedBy, stateOfCell, toCell } from '../../model/attempt/states';
import { badInput, FolderGone } from '../../model/errors';
import { toRanges, without } from '../../model/ranges';
import { chunksOf } from '../../model/run/events';
import { noRequest, overlaid, type Request, withRequest } from '../../model/run/resources';
import type { Run } from '../../model/run/run';
import { isSkipped } from '../../model/steps/readiness';
import type { RunFolder } from '../../sources/native/run-folder';
import { actionEvents, aim, chosenChunks, raisedRequest, wishOf } from '../runs/actions';
import { type AttemptChange, changing } from '../runs/change';
import type { TrackedRun } from '../runs/tracked-run';
import { gateOf } from '../steps/gate';
import { PresentInputs } from '../steps/inputs';
import { putToRest } from '../steps/resting';
import { missingOutputs } from './missing-outputs';
import { awaitsRetry, withdrawOutdated } from './retries';
import { unfinishedByArray } from './throttles';

function guardAfter({ guard }: Run, action: Action, reached: readonly number[]): Pick<Run, 'guard'> | undefined {
  if (!guard.message && !guard.held?.length) return undefined;
  const message = action === 'resume' ? null : guard.message;
  return { guard: { ...guard, message, held: without(guard.held ?? [], toRanges(reached)) } };
}

/** Gives the chunks that it reached. */
export function storeAction(tracked: TrackedRun, action: Action, request: ResumeRequest, spared?: ReadonlySet<number>) {
  const stopsRetry = (chunk: number) => action === 'kill' && awaitsRetry(tracked, chunk);
  const { reached: aimed, skipped: others, typed } = aim(tracked, action, request, stopsRetry);
  const reached = spared ? aimed.filter((chunk) => !spared.has(chunk)) : aimed;
  const skipped = others + aimed.length - reached.length;
  const attempts: AttemptChange[] = [];
  const cells = new Map<number, number>();
  const requests = new Map<number, Request>();
  for (const chunk of reached) {
    const state = stateOfCell(tracked.cellOf(chunk));
    const raised =
      request.raise && state === 'failed' ? raisedRequest(tracked, chunk, tracked.lastOf(chunk)) : noRequest;
    const change = overlaid(raised, typed);
    const current = tracked.resourcesOf(chunk);
    const asksOtherwise = withRequest(current, change) !== current;
    if (asksOtherwise) requests.set(chunk, tracked.requestWith(chunk, change));
    const live = tracked.live.get(chunk);
    if (!live || state === 'done') cells.set(chunk, toCell(restingState[action]));
    else if (reachedBy[action].includes(state) || stopsRetry(chunk))
      attempts.push(changing(live, (present) => applyAction(present, action, asksOtherwise)));
    else if (state !== 'waiting' || !live.watch.next) attempts.push(changing(live, restart));
  }
  const run = guardAfter(tracked.run, action, reached);
  tracked.commit({ attempts, cells, requests, run, events: actionEvents(action, reached, wishOf(request)) });
  return { reached, skipped };
}

/** A chunk that is skipped only for want of inputs stays so, and comes back with them. */
export function storeSkip(tracked: TrackedRun, only: string | undefined) {
  const chosen = chosenChunks(tracked, only);
  const reached = chosen.filter((chunk) => !isSkipped(tracked.cellOf(chunk)));
  const change = putToRest(tracked, new Map(reached.map((chunk) => [chunk, 'skipped'])));
  if (reached.length > 0) tracked.commit({ ...change, events: [{ type: 'skipped', chunks: chunksOf(reached) }] });
  return { reached, skipped: chosen.length - reached.length };
}

/** Whether a chunk may count as done: its inputs are, and its last try, if any, was given those. */
function restsOnItsInputs(tracked: TrackedRun): (chunk: number) => boolean {
  const inputs = new PresentInputs(tracked);
  return (chunk) => {
    if (isSkipped(tracked.cellOf(chunk)) || gateOf(tracked)?.isOpenFor(chunk) === false) return false;
    const last = tracked.lastOf(chunk);
    return !last || (isLaunched(last) && inputs.holdFor(last));
  };
}

/** A folder that is gone has no outputs to give, and nothing to mark. */
async function markInFolder(tracked: TrackedRun, folder: RunFolder, attempts: readonly LaunchedAttempt[]) {
  try {
    if (attempts.length === 0) return new Map<number, Report>();
    await folder.markDone(tracked.run, attempts);
    return await folder.readReports(attempts, []);
  } catch (error) {
    if (error instanceof FolderGone) return new Map<number, Report>();
    throw error;
  }
}

/** For chunks whose job is gone. Whatever outputs they left count as their result. */
export async function markDone(
  tracked: TrackedRun,
  folder: RunFolder,
  only: string,
  dryRun = false,
): Promise<ActionResult> {
  const chosen = chosenChunks(tracked, only);
  const isIdle = (chunk: number) =>
    !tracked.live.has(chunk) && ['failed', 'killed', 'held'].includes(stateOfCell(tracked.cellOf(chunk)));
  const idle = chosen.filter(isIdle).filter(restsOnItsInputs(tracked));
  const warnings = await missingOutputs(tracked, folder, idle);
  const resultFor = (reached: number): ActionResult => {
    const inputs = tracked.links ? ' Its inputs must be done, and be those of its last try.' : '';
    const note = `Only a chunk that failed, was killed or is held, and whose job is surely gone, can be marked done.${inputs}`;
    const skipped = chosen.length - reached;
    return { reached, skipped, ...(skipped > 0 && { note }), ...(warnings.length > 0 && { warnings }) };
  };
  if (dryRun) return resultFor(idle.length);
  const lasts = idle
    .filter(isIdle)
    .flatMap((chunk) => tracked.lastOf(chunk) ?? [])
    .filter(isLaunched);
  const reports = await markInFolder(tracked, folder, lasts);
  const marked = (last: LaunchedAttempt): LaunchedAttempt => ({
    ...last,
    ...judge({
      result: { kind: 'succeeded', detail: `It was marked done by hand. Before that: ${last.evidence ?? last.state}` },
    }),
    outputs: reports.get(last.chunk)?.outputs ?? [],
    fetched: false,
    redone: false,
  });
  const stillRests = restsOnItsInputs(tracked);
  const untried = idle.filter((chunk) => isIdle(chunk) && !tracked.lastOf(chunk) && stillRests(chunk));
  const reached = [...untried];
  tracked.commit({
    attempts: lasts.filter(({ chunk }) => stillRests(chunk)).map((last) => changing(last, marked)),
    cells: new Map(untried.map((chunk) => [chunk, toCell('done')])),
    followUp(changed) {
      for (const { chunk } of changed) reached.push(chunk);
      return { events: reached.length > 0 ? [{ type: 'marked-done', chunks: chunksOf(reached) }] : [] };
    },
  });
  return resultFor(reached.length);
}

export function setMaxRunning(tracked: TrackedRun, maxRunning: number | null): void {
  // Every array runs at least one job, so more arrays than that must be made into fewer.
  const areTooMany = unfinishedByArray(tracked).size > (maxRunning ?? Infinity);
  tracked.commit({
    run: { spec: { ...tracked.run.spec, maxRunning } },
    attempts: withdrawOutdated(tracked, () => areTooMany),
    events: [{ type: 'limit', maxRunning }],
  });
}

/** The actions that the cluster has yet to confirm, by chunk. */
export function pendingActions({ live }: TrackedRun): Map<number, Action> {
  const pending = new Map<number, Action>();
  for (const attempt of live.withIntents()) {
    const action = pendingAction(attempt);
    if (action) pending.set(attempt.chunk, action);
  }
  return pending;
}

export function refuseIfCleaned({ run }: TrackedRun): void {
  if (run.collection.cleaned) throw badInput('Its folder has been cleaned away. Start it again from its run file.');
}
