/** What has happened to a run. Events are stored as data, so their types and fields are only added to. */
import {
  type Action,
  type Cause,
  type Counts,
  causeNames,
  describeCounts,
  type ResumePart,
  type RunState,
} from '../attempt/states';
import { formatRanges } from '../ranges';
import { formatDuration, formatSize, plural } from '../units';
import type { Axis } from './axes';
import type { Removed } from './collection';
import { describeChunks } from './names';
import type { Request } from './resources';

interface Chunks {
  count: number;
  /** As in `1-4,7`. */
  ranges: string;
}

export const chunksOf = (chunks: readonly number[]): Chunks => ({ count: chunks.length, ranges: formatRanges(chunks) });

export type Actor = 'you' | 'chunkwatch';

/** `at` is for what happened before chunkwatch learnt of it. */
export type RunEvent = Happening & { at?: number };

type Happening =
  | { type: 'started'; cluster: string; chunks: number; held: number; waits?: true }
  | { type: 'adopted' }
  | { type: 'action'; action: Action; part?: ResumePart; chunks: Chunks; request: Request }
  | { type: 'marked-done'; chunks: Chunks }
  | { type: 'skipped'; chunks: Chunks }
  | { type: 'outdated'; chunks: Chunks; by: 'inputs' | 'values' }
  | { type: 'awaited'; name: string }
  | { type: 'limit'; maxRunning: number | null }
  | { type: 'corrected'; version: number; changes: string[] }
  | { type: 'collected'; paths: string[]; isWhole: boolean }
  | { type: 'collect-cancelled' }
  | { type: 'deleted'; what: Removed }
  | { type: 'retry'; chunks: Chunks; cause: Cause; request: Request }
  | { type: 'learnt'; request: Request }
  | { type: 'guard'; message: string }
  | { type: 'backing-off'; message: string }
  | { type: 'refused'; message: string }
  | { type: 'caught-up'; chunks: Chunks }
  | { type: 'relayed'; chunks: Chunks }
  | { type: 'first-failure' }
  | { type: 'ended'; state: RunState; counts: Counts }
  /** Stored as prose, before schema 3. */
  | { type: 'text'; actor: Actor; text: string };

const byUser: readonly RunEvent['type'][] = [
  'started',
  'adopted',
  'action',
  'marked-done',
  'skipped',
  'limit',
  'corrected',
  'collected',
  'collect-cancelled',
  'deleted',
];

export function actorOf(event: RunEvent): Actor {
  if (event.type === 'text') return event.actor;
  return byUser.includes(event.type) ? 'you' : 'chunkwatch';
}

const verbs: Record<Action, string> = { kill: 'Killed', hold: 'Held', resume: 'Resumed' };

function amounts({ memoryBytes, timeSeconds, atOnce }: Request): string {
  return [
    memoryBytes && formatSize(memoryBytes),
    timeSeconds && formatDuration(timeSeconds),
    atOnce && `${atOnce} at once`,
  ]
    .filter(Boolean)
    .join(' and ');
}

const asking = (request: Request) => amounts(request) && ` with ${amounts(request)}`;

export function describeEvent(event: RunEvent, axes: readonly Axis[]): string {
  const named = ({ ranges }: Chunks) => describeChunks(axes, ranges);
  switch (event.type) {
    case 'started': {
      const trial = event.held > 0 ? `, as a trial that holds the other ${event.held.toLocaleString('en')}` : '';
      return `${event.waits ? 'Planned' : 'Started'} ${plural(event.chunks, 'chunk')} on ${event.cluster}${trial}.`;
    }
    case 'adopted':
      return 'Adopted the run.';
    case 'action':
      return `${event.part === 'release' ? 'Released' : verbs[event.action]} ${named(event.chunks)}${asking(event.request)}.`;
    case 'marked-done':
      return `Marked ${named(event.chunks)} done.`;
    case 'skipped':
      return `Skipped ${named(event.chunks)}.`;
    case 'outdated':
      return `Outdated ${named(event.chunks)}, whose ${event.by} have changed.`;
    case 'awaited':
      return `It no longer waits for ${event.name}.`;
    case 'limit':
      return event.maxRunning === null ? 'Lifted the limit on jobs at once.' : `Set maxRunning to ${event.maxRunning}.`;
    case 'corrected':
      return [`Corrected the run, as version ${event.version}:`, ...event.changes].join('\n');
    case 'collected':
      return `Collected ${event.paths.join(', ')}${event.isWhole ? '' : ', with gaps'}.`;
    case 'collect-cancelled':
      return 'Cancelled collecting.';
    case 'deleted':
      return `Deleted ${event.what === 'outputs' ? "the chunks' outputs" : "the run's folder"}.`;
    case 'retry':
      if (event.cause === 'time' && !event.request.timeSeconds)
        return `Continuing ${named(event.chunks)} after a time-out, with the same limit.`;
      return `Retrying ${named(event.chunks)}${asking(event.request)}: ${causeNames[event.cause]}.`;
    case 'learnt':
      return `Most chunks have needed ${amounts(event.request)}, so those that have not started now ask for it.`;
    case 'guard':
      return event.message;
    case 'backing-off':
      return `Backing off: ${event.message}`;
    case 'refused':
      return `The scheduler refused the jobs. ${event.message}`;
    case 'caught-up':
      return `The run's folder had later tries of ${named(event.chunks)} than the database, which now has them too.`;
    case 'relayed':
      return `The relay submitted ${named(event.chunks)}.`;
    case 'first-failure':
      return 'A chunk has failed.';
    case 'ended':
      return `The run is ${event.state}: ${describeCounts(event.counts)}.`;
    case 'text':
      return event.text;
  }
}

/** What a notification says. Null for an event that is not worth one. */
export function announcementOf(event: RunEvent, runName: string): string | null {
  if (event.type === 'first-failure') return `${runName}: a chunk has failed`;
  return event.type === 'ended' ? `${runName} is ${event.state}: ${describeCounts(event.counts)}` : null;
}

/** Of a run, only the newest are listed. */
export const mostEvents = 1000;
