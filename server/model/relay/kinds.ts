/** Lays out the retry policy beforehand, by asking it what would follow each failure. */
import { blankAttempt } from '../attempt/attempt';
import { fullMemory } from '../attempt/judge';
import { noRequest, type Request, withRequest } from '../run/resources';
import { doubled, retryFor, usePerRequest } from '../run/retry';
import type { Ceilings, RetryPolicy } from '../run/retry-policy';
import type { Resources } from '../run/run';
import { type Kind, noRetry, onlyChunkwatch } from './baton';

/** Each has its job script in every turn. */
export const mostKinds = 500;

/** What the run file asks for a chunk, what its attempt asked for, and what a further one would unless that is raised. */
export interface Asking {
  typed: Resources;
  asked: Resources;
  next: Resources;
}

export class Kinds {
  readonly all: Kind[] = [];
  private readonly numbers = new Map<string, number>();
  private last: (Asking & { step: number; number: number }) | null = null;

  constructor(private readonly ceilings: Ceilings) {}

  /** Most chunks ask for just what the one before does. */
  numberOf(step: number, policy: RetryPolicy, asking: Asking): number {
    const { last } = this;
    if (last?.step === step && last.typed === asking.typed && last.asked === asking.asked && last.next === asking.next)
      return last.number;
    const key = JSON.stringify([step, asking.typed, asking.asked, asking.next]);
    const number = this.numbers.get(key) ?? this.add(key, step, policy, asking);
    this.last = { ...asking, step, number };
    return number;
  }

  private add(key: string, step: number, policy: RetryPolicy, { typed, asked, next }: Asking): number {
    if (this.all.length === mostKinds) return onlyChunkwatch;
    const kind: Kind = {
      step,
      resources: asked,
      same: noRetry,
      time: onlyChunkwatch,
      memory: [],
      fullBytes: fullMemory(asked, policy.memoryPercent),
      mended: {
        memoryBytes: doubled(asked, 'memory', undefined).memoryBytes,
        timeSeconds: doubled(asked, 'time', undefined).timeSeconds,
      },
    };
    const number = this.all.push(kind);
    this.numbers.set(key, number);

    const after = (cause: 'memory' | 'time', peakBytes = 0) =>
      retryFor({ ...policy, continue: 0 }, this.ceilings, {
        history: [{ ...blankAttempt(), cause, peakBytes }],
        asked,
        typed,
      });
    const raisedBy = ({ memoryBytes, timeSeconds }: Request) => {
      const request = { memoryBytes: memoryBytes ?? next.memoryBytes, timeSeconds: timeSeconds ?? next.timeSeconds };
      const resources = withRequest(typed, request);
      return this.numberOf(step, policy, { typed, asked: resources, next: resources });
    };
    kind.same = raisedBy(noRequest);
    // Under the site's default limit, the rung goes by how long the attempt ran.
    const longer = after('time');
    if (!longer || asked.timeSeconds !== null) kind.time = longer ? raisedBy(longer) : noRetry;
    for (let larger = after('memory'); larger?.memoryBytes; ) {
      const belowBytes = Math.ceil(larger.memoryBytes * usePerRequest(asked));
      kind.memory.push([belowBytes, raisedBy(larger)]);
      larger = after('memory', belowBytes + 1);
    }
    return number;
  }
}
