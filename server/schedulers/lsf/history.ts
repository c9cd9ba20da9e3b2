/** Reads `bhist -l`, which tells of every start of a job. Only the last one counts. */
import { type Ending, ended, type Job, jobWith } from '../../model/cluster/job';
import type { Origin } from '../../model/cluster/origin';
import { stayFrom } from '../../model/cluster/stay';
import { groupBy } from '../../model/lists';
import { readBytes, readSeconds } from '../commands';
import { interruptedExit } from './endings';
import { type Block, blocksOf, limitsOf, memoryAsked } from './long-form';
import { originOf, type Site } from './origin';
import { exitEnding, heldOn, isRequeued, killed, namedEnding, readTime, splitName } from './values';

interface JobEvent {
  time: string;
  text: string;
}

export const dispatch = /^Dispatched/i;
export const end = /^(?:Done successfully|Exited)/;
export const verdictLine = /^(?:Exited|Completed <exit>)/;
export const requeueRequest = /^Signal <REQUEUE/i;
export const killRequest = /^Signal <KILL> requested/i;
export const backInQueue = /^(?:Pending:|Job has been requeued|Exited; job will be requeued)/i;

const find = (events: readonly JobEvent[], pattern: RegExp) => events.find(({ text }) => pattern.test(text));

function eventsIn(block: string): JobEvent[] {
  const lines = block.matchAll(/^(\w{3} \w{3} [ \d:]+): +(?:\[\d+\] +)?(.*)/gm);
  return [...lines].map(([, time = '', text = '']) => ({ time, text }));
}

/** What has happened since the job last joined the queue. */
function sinceLastQueued(events: readonly JobEvent[]): JobEvent[] {
  let since: JobEvent[] = [];
  // A running job that is requeued exits first, and that exit is not its end.
  let isLeaving = false;
  for (const event of events) {
    const { text } = event;
    if (requeueRequest.test(text)) {
      // For a job that had ended, volclava records nothing but this request.
      isLeaving = !find(since, end);
      since = [];
    } else if (dispatch.test(text) || backInQueue.test(text) || (verdictLine.test(text) && isRequeued(text))) {
      isLeaving = false;
      since = dispatch.test(text) ? [event] : [];
    } else if (!isLeaving) {
      since.push(event);
    }
  }
  return since;
}

function endingOf(events: readonly JobEvent[], mayBeMemory: boolean): Ending | null {
  const last = find(events, end)?.text;
  if (!last) return null;
  if (last.startsWith('Done')) return exitEnding(0);
  const [named] = events.flatMap(({ text }) => (verdictLine.test(text) && namedEnding(text)) || []);
  if (named) return named;
  if (find(events, killRequest)) return killed;
  const [, code, signal] = /^Exited (?:with exit code (\d+)|by (?:LSF )?signal (\d+))/.exec(last) ?? [];
  const status = signal ? 128 + Number(signal) : Number(code);
  if (Number.isNaN(status)) {
    const detail = `LSF reports: ${last.replace(/[;.\s]+$/, '')}.`;
    return find(events, dispatch) ? ended('unknown', detail) : killed;
  }
  if (status !== interruptedExit || !mayBeMemory) return exitEnding(status);
  const detail = 'LSF interrupted the job though nobody killed it, as it does at the memory limit.';
  return ended('memory', detail);
}

function jobOf(block: Block, now: number, site: Site): Job {
  const { id, task, body } = block;
  const name =
    /^Job <[^>]*>, Job Name <(.*?)>, User </.exec(block.head)?.[1] ?? /Command <(.*)>/.exec(block.head)?.[1] ?? '';
  const all = eventsIn(body);
  const events = sinceLastQueued(all);
  // volclava names no causes, so a kill for memory is known only by its signal.
  const ending = endingOf(events, site.isDescendant && limitsOf(block).memoryBytes !== null);
  const startedAt = readTime(find(events, /^Starting/i)?.time, now);
  const endedAt = readTime(find(events, end)?.time, now);
  // IBM's LSF goes on with the slots that it allocated, and then with the job's requirements.
  const placed =
    find(events, dispatch)
      ?.text.split(/, Effective/)[0]
      ?.split(/Allocated/)
      .at(-1) ?? '';
  const cpuSeconds = readSeconds(/CPU time used is ([\d.]*\d)/.exec(find(events, end)?.text ?? '')?.[1]);
  return jobWith({
    id,
    task,
    name: task === null ? name : splitName(name).name,
    state: ending ? 'ended' : 'unknown',
    queue: /to Queue <(.*?)>/.exec(body)?.[1] ?? null,
    node: / <(?:\d+\*)?(.*?)>/.exec(find(events, dispatch)?.text ?? '')?.[1] ?? null,
    submittedAt: readTime(find(all, /^Submitted/)?.time, now),
    startedAt,
    endedAt,
    memoryBytes: memoryAsked(block, site.counting),
    peakBytes: readBytes(/MAX MEM: ([^;]+)/.exec(body)?.[1]),
    ending,
    ...stayFrom(startedAt, {
      ...heldOn(placed.match(/(?<=<)[^<>]+(?=>)/g) ?? []),
      ...(startedAt && endedAt && { seconds: Math.max(0, endedAt - startedAt) / 1000, cpuSeconds, isFinal: true }),
    }),
  });
}

/** volclava's `bhist` garbles a path that holds %I. */
function recordedOrigin(tasks: readonly Block[], site: Site): Origin {
  const origin = originOf(tasks, site, false);
  if (!site.isDescendant) return origin;
  if (tasks[0]?.task !== null) {
    delete origin.logs;
    delete origin.someOptions;
  }
  return { ...origin, isSecondBest: true };
}

export function parseHistory(output: string, now: number, site: Site): Job[] {
  const blocks = blocksOf(output);
  const arrays = [...groupBy(blocks, ({ id }) => id)];
  const origins = new Map(arrays.map(([id, tasks]) => [id, recordedOrigin(tasks, site)]));
  return blocks.map((block) => Object.assign(jobOf(block, now, site), { origin: origins.get(block.id) }));
}
