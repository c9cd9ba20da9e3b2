/** The settings for retries, and what a run has learnt from them. */

export interface RetryPolicy {
  /** Ascending. Null doubles the run's own request, up to four times. */
  memory: number[] | null;
  time: number[];
  /** Further tries with the same limit after a time-out, for a program that keeps a checkpoint. */
  continue?: number;
  /** Further tries after node, start and lost; and after exit, signal, output and unknown. */
  node: number;
  exit: number;
  memoryPercent: number;
  memoryPatterns: string[];
  learn: boolean;
  holdAfter: number;
}

export const defaultRetry: RetryPolicy = {
  memory: null,
  time: [],
  node: 2,
  exit: 0,
  memoryPercent: 99,
  memoryPatterns: [],
  learn: true,
  holdAfter: 20,
};

/** The cluster's bounds on what a retry asks for. */
export interface Ceilings {
  maxMemoryBytes: number | null;
  maxTimeSeconds: number | null;
}

/** How many chunks are known to need each rung; the rung 0 is the run file's own request. */
export interface Lesson {
  needs: Record<number, number>;
  /** What chunks that have not started are given. */
  floor: number | null;
}

/** One lesson for each resource and each amount that the run file asks of it. */
export type Lessons = Record<string, Lesson | undefined>;
