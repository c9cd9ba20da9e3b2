/** What chunkwatch and the relay hand to each other: where each chunk stands, and what follows each cause of failure. */
import type { Cause } from '../attempt/states';
import type { Request } from '../run/resources';
import type { JobArray } from '../run/job-array';
import type { Resources, Run } from '../run/run';

/** Numbers that stand, in what chunkwatch renders, for those that only the relay will know. */
export const marks = {
  array: 900_417_238_561_001,
  size: 900_417_238_561_002,
  throttle: 900_417_238_561_003,
  attempt: 900_417_238_561_004,
  digest: 900_417_238_561_005,
  bytes: 900_417_238_561_006,
  checksum: 900_417_238_561_007,
};

/** A timer, the relay that waits for the arrays, and the one that is running. */
export const relayPlaces = 3;

/** A relay reads a line for each chunk, and keeps them all in memory. */
export const mostRelayedChunks = 200_000;

/** In place of the number of a kind. */
export const noRetry = 0;
export const onlyChunkwatch = -1;

/** A job that asks for certain resources, and the kinds that follow its failures. Kinds count from 1. */
export interface Kind {
  /** Its index among the baton's steps. */
  step: number;
  resources: Resources;
  /** For a further try that needs no more. */
  same: number;
  time: number;
  /** The first that the attempt's peak is below counts. */
  memory: [belowBytes: number, kind: number][];
  /** A failure that has used this much counts as out of memory. */
  fullBytes: number | null;
  /** What a resume by hand would ask for. */
  mended: Request;
}

export interface Row {
  /** `left` is for chunkwatch alone to go on with. */
  state: 'waiting' | 'live' | 'done' | 'failed' | 'killed' | 'held' | 'skipped' | 'left';
  /** Of its last attempt, or else 0. */
  array: number;
  tries: number;
  /** Of its live attempt, or else of its next. */
  kind: number;
  /** The further tries that it has after a node's failure, and with the same limit after a time-out. */
  nodes: number;
  continues: number;
  cause: Cause | 'unsure' | null;
}

/** Consecutive chunks that all have the same row. */
export type Stretch = Row & { from: number; to: number };

export interface BatonStep {
  run: Run;
  nextArray: number;
  /** 0 once the guard can no longer act. */
  holdAfter: number;
  /** Those that may have jobs. */
  arrays: JobArray[];
  stretches: Stretch[];
}

export interface Baton {
  /** Each after those that it waits for. */
  steps: BatonStep[];
  kinds: Kind[];
  /** Under `maxQueued`: for this run's jobs, and for those of all runs. */
  room: { share: number; inAll: number };
  /** For the keys of messages. */
  endings: number;
  hasFailed: boolean;
}
