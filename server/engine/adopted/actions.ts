/** Passes a kill, hold or resume on to an adopted run's source. */
import type { ResumeRequest } from '../../model/api/requests';
import type { ActionResult } from '../../model/api/views';
import { type Action, toCell } from '../../model/attempt/states';
import { isWaitForJobs } from '../../model/cluster/job';
import { badInput } from '../../model/errors';
import { formatRanges, numbersIn } from '../../model/ranges';
import { noRequest } from '../../model/run/resources';
import type { Reached, Wish } from '../../sources/source';
import { actOnLive } from '../../sources/tool-jobs';
import { withCommands } from '../jobs/job-actions';
import { actionEvents, aim, chosenChunks, wishOf } from '../runs/actions';
import type { TrackedRun } from '../runs/tracked-run';
import { withIntent } from './intents';
import { keepLogs } from './logs';
import type { Observer } from './observer';
import { lastAdopted } from './recorder';

export async function actNow(observer: Observer, action: Action, request: ResumeRequest): Promise<ActionResult> {
  const { tracked } = observer;
  await observer.observe();
  if (observer.gone && action !== 'kill') throw badInput(observer.gone.message);
  const { reached: aimed, skipped } = aim(tracked, action, request);
  if (request.update || aimed.some((chunk) => tracked.cellOf(chunk) === toCell('done')))
    throw badInput('--update, and running again what is done, need a run that was started from a run file.');
  if (aimed.length === 0) return { reached: 0, skipped, note: whyNone(tracked, action, request) };
  const { reached, ...rest } = await send(observer, action, aimed, wishOf(request));
  return withCommands({ ...rest, reached: reached.length, skipped: skipped + aimed.length - reached.length });
}

/** A chunk that waits for another job looks held to its user. */
function whyNone(tracked: TrackedRun, action: Action, { only }: ResumeRequest): string | undefined {
  const queued = chosenChunks(tracked, only).find((chunk) => tracked.cellOf(chunk) === toCell('queued'));
  const reason = queued === undefined ? null : (lastAdopted(tracked, queued)?.evidence ?? null);
  return action === 'resume' && isWaitForJobs(reason) ? (reason ?? undefined) : undefined;
}

/** The intent is stored first, and stays until its effect shows. */
async function send(
  observer: Observer,
  action: Action,
  aimed: readonly number[],
  wish: Wish,
): Promise<Reached<number>> {
  const { tracked, context } = observer;
  const chosen = new Map(aimed.map((chunk) => [chunk, lastAdopted(tracked, chunk)]));
  if (action === 'resume' && observer.source.reusedLogs)
    await keepLogs(
      tracked,
      context.host,
      [...chosen.values()].flatMap((last) => last ?? []),
      observer.source.reusedLogs,
    );
  const before = tracked.run.intents;
  const sent = (chunks: readonly number[]) => withIntent(before, action, chunks, observer.now());
  tracked.commit({ run: { intents: withIntent(before, action, aimed, null) } });
  let result: Reached<number>;
  try {
    result = observer.gone
      ? (await actOnLive(context.jobs, action, chosen)).result
      : await observer.source.act(observer.run, context, action, chosen, wish);
  } catch (error) {
    // The user is told, so it is not tried again. Whatever part of it was done shows in the next look.
    tracked.commit({ run: { intents: before.filter(({ sentAt }) => sentAt !== null) } });
    throw error;
  }
  const resumed = action === 'resume' ? result.reached : [];
  const goesOn = (chunk: number) => toCell(tracked.cellOf(chunk) === toCell('suspended') ? 'running' : 'queued');
  observer.recorder.forget(resumed);
  tracked.commit({
    run: { intents: sent(result.reached).filter(({ sentAt }) => sentAt !== null) },
    cells: new Map(resumed.map((chunk) => [chunk, goesOn(chunk)])),
    events: actionEvents(action, result.reached, wish),
  });
  return result;
}

/** After a crash in the middle of an action. A resume may have submitted its jobs, so it is never sent twice. */
export async function sendLeftOver(observer: Observer): Promise<void> {
  const { tracked } = observer;
  const intent = tracked.run.intents.find(({ sentAt }) => sentAt === null);
  if (!intent) return;
  const chunks = [...numbersIn(intent.chunks)];
  if (intent.action === 'resume') {
    tracked.commit({ run: { intents: withIntent(tracked.run.intents, 'resume', chunks, observer.now()) } });
    return;
  }
  await send(observer, intent.action, aim(tracked, intent.action, { only: formatRanges(chunks) }).reached, noRequest);
}
