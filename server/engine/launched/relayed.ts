/** What would have been stored beside the relay's attempts, if chunkwatch had made them. */
import type { LaunchedAttempt } from '../../model/attempt/attempt';
import { groupBy } from '../../model/lists';
import { chunksOf, type RunEvent } from '../../model/run/events';
import { limits, noRequest, overlaid, type Request } from '../../model/run/resources';
import type { JobArray } from '../../model/run/job-array';
import type { Effects } from '../runs/change';
import type { TrackedRun } from '../runs/tracked-run';
import { retryEvents, teach } from './retries';

/** An attempt that the relay made, with the failure before it if that was not known either. */
export interface Relayed {
  attempt: LaunchedAttempt;
  array: JobArray;
  failure: { attempt: LaunchedAttempt; array: JobArray } | undefined;
}

/** A chunk's attempts come in their order. */
export function effectsOfRelay(tracked: TrackedRun, relayed: readonly Relayed[]): Effects {
  const requests = new Map<number, Request>();
  const lessons = { ...tracked.run.lessons };
  const events: RunEvent[] = [];
  for (const [, own] of [...groupBy(relayed, ({ array }) => array.number)].sort(([a], [b]) => a - b)) {
    const retried = own.flatMap(({ attempt: { chunk }, array, failure }) => {
      if (!failure?.attempt.cause) return [];
      const request = { ...noRequest };
      const before = requests.get(chunk) ?? tracked.requestWith(chunk, noRequest);
      for (const resource of limits)
        if (array.resources[resource] !== failure.array.resources[resource])
          request[resource] = array.resources[resource];
      if (array.resources.atOnce !== failure.array.resources.atOnce) request.atOnce = array.resources.atOnce;
      teach(tracked, lessons, chunk, before, request);
      requests.set(chunk, overlaid(before, request));
      return { chunk, request, cause: failure.attempt.cause };
    });
    const at = own[0]?.attempt.submittedAt ?? undefined;
    const submitted: RunEvent = { type: 'relayed', chunks: chunksOf(own.map(({ attempt }) => attempt.chunk)) };
    events.push(...[...retryEvents(retried), submitted].map((event) => ({ ...event, at })));
  }
  return relayed.length > 0 ? { requests, events, run: { lessons } } : {};
}
