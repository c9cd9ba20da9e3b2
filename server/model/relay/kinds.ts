/** Lays out the retry policy beforehand, by asking it what would follow each failure. */
import { blankAttempt } from '../attempt/attempt';
import { fullMemory } from '../attempt/judge';
import { noRequest, overlaid, type Request, withRequest } from '../run/resources';
import { raised, retryFor, usePerRequest } from '../run/retry';
import type { Ceilings, RetryPolicy } from '../run/retry-policy';
import type { Resources } from '../run/run';
import { type Kind, noRetry, onlyChunkwatch } from './baton';

/** Each has its job script in every turn. */
export const mostKinds = 500;

const anyPeak = Number.MAX_SAFE_INTEGER;

/** What the run file asks for a chunk, what its attempt asked for, and what a further one would unless that is raised. */
interface Asking {
  typed: Resources;
  asked: Resources;
  next: Resources;
}

interface Known extends Asking {
  step: number;
  policy: RetryPolicy;
}

export class Kinds {
  /** Some request has got no kind. */
  isFull = false;
  private readonly known: Known[] = [];
  private readonly numbers = new Map<string, number>();
  private last: (Known & { number: number }) | null = null;

  constructor(private readonly ceilings: Ceilings) {}

  /** Most chunks ask for just what the one before does. */
  numberOf(step: number, policy: RetryPolicy, { typed, asked, next }: Asking): number {
    const { last, known, numbers } = this;
    if (last?.step === step && last.typed === typed && last.asked === asked && last.next === next) return last.number;
    const key = JSON.stringify([step, typed, asked, next]);
    const own = { step, policy, typed, asked, next };
    if (!numbers.has(key) && known.length < mostKinds) numbers.set(key, known.push(own));
    this.isFull ||= !numbers.has(key);
    this.last = { ...own, number: numbers.get(key) ?? onlyChunkwatch };
    return this.last.number;
  }

  /** With all that may follow them. Those come last, so that no chunk's next try lacks a kind for their sake. */
  all(): Kind[] {
    const kinds: Kind[] = [];
    for (const one of this.known) kinds.push(this.laidOut(one));
    return kinds;
  }

  private laidOut({ step, policy, typed, asked, next }: Known): Kind {
    const after = (cause: 'memory' | 'time', peakBytes = 0) => {
      const history = [{ ...blankAttempt(), cause, peakBytes }];
      return retryFor({ ...policy, continue: 0 }, this.ceilings, { history, asked, typed });
    };
    const raisedBy = (change: Request) => {
      const resources = withRequest(typed, overlaid(next, change));
      return this.numberOf(step, policy, { typed, asked: resources, next: resources });
    };
    const same = raisedBy(noRequest);
    const longer = after('time');
    const memory: Kind['memory'] = [];
    for (let larger = after('memory'); larger; ) {
      // Where there are only to be fewer chunks at once, the peak does not matter.
      const belowBytes = Math.ceil(larger.memoryBytes ? larger.memoryBytes * usePerRequest(asked) : anyPeak);
      memory.push([belowBytes, raisedBy(larger)]);
      larger = larger.memoryBytes ? after('memory', belowBytes + 1) : null;
    }
    return {
      step,
      resources: asked,
      same,
      // Under the site's default limit, the rung goes by how long the attempt ran.
      time: !longer ? noRetry : asked.timeSeconds === null ? onlyChunkwatch : raisedBy(longer),
      memory,
      fullBytes: fullMemory(asked, policy.memoryPercent),
      mended: {
        memoryBytes: raised(asked, next, 'memory').memoryBytes,
        timeSeconds: raised(asked, next, 'time').timeSeconds,
      },
    };
  }
}
