import type { FailureGroup } from '@/server/model/api/views';
import type { Cause } from '@/server/model/attempt/states';

const whatHappened: Record<Cause, string> = {
  memory: 'ran out of memory',
  time: 'ran out of time',
  node: 'hit a node failure',
  exit: 'exited with an error',
  signal: 'ended by a signal',
  start: 'could not start',
  submit: 'refused by the scheduler',
  output: 'left an output missing',
  lost: 'vanished from the scheduler',
  unknown: 'ended with a code that chunkwatch does not know',
};

type Failure = Pick<FailureGroup, 'cause' | 'exitCode' | 'errorLine' | 'evidence'>;

/** `what` follows a count, as in "3 exited with 1". `clue` says why, where the cause does not. */
export function describeFailure({ cause, exitCode, errorLine, evidence }: Failure) {
  const what = cause === 'exit' && exitCode !== null ? `exited with ${exitCode}` : whatHappened[cause];
  const isSelfEvident = cause === 'memory' || cause === 'time';
  const clue = cause === 'exit' ? (errorLine ?? evidence) : !isSelfEvident && evidence;
  return { what, clue };
}
