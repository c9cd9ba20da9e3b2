import type { AwayView } from '../../model/api/away-views';

/** The relay has gone on with the run, and the database has yet to follow. */
export class RelayIsAhead extends Error {}

/** What a step needs of its whole's relay. chunkwatch stores a decision, takes a turn, and only then tells the scheduler. */
export interface Turns {
  /** The relay has done nothing that the database lacks, as far as the lease can vouch for that. */
  readonly isCurrent: boolean;
  /** It is not current, and is about to be. */
  readonly isBeingHeard: boolean;
  readonly away: AwayView;
  /** Makes it current. No step's writer may be held meanwhile. */
  hear(): Promise<void>;
  /** Tells the relay what is stored. Throws `RelayIsAhead` if it came first. */
  takeTurn(): Promise<void>;
  /** The same for what must go on without it, such as a kill. */
  tryTurn(): Promise<void>;
  wake(): void;
  noteSubmission(): void;
  /** The run's folder shows that it has had a relay. */
  noteFolder(): void;
  /** Takes its jobs out of the queue. */
  dismiss(): Promise<void>;
}

const atOnce = () => Promise.resolve();

/** For a run that never has a relay. */
export const noTurns: Turns = {
  isCurrent: true,
  isBeingHeard: false,
  away: { goesOn: false, waits: [], problem: null },
  hear: atOnce,
  takeTurn: atOnce,
  tryTurn: atOnce,
  dismiss: atOnce,
  wake() {},
  noteSubmission() {},
  noteFolder() {},
};
