/** What is said of a group of failures, by `status` and in messages. */
import type { FailureGroup } from '../api/views';
import { type Counts, causeNames } from '../attempt/states';
import { typedDuration, typedSize } from '../units';

const longestChoice = 200;

export const headingOf = ({ count, cause, shared }: FailureGroup) =>
  `${count} failed, ${causeNames[cause]}${shared && count > 1 ? ` (${shared})` : ''}`;

/** The command that runs the group again. `choice` has the flags that choose its chunks. Null if those are too long. */
export function mendingCommand(run: string, counts: Counts, group: FailureGroup, choice: string): string | null {
  const { nextMemoryBytes: memory, nextTimeSeconds: time } = group;
  const more = memory ? ` --memory ${typedSize(memory)}` : time ? ` --time ${typedDuration(time)}` : '';
  const only = group.count === counts.failed + counts.killed + counts.held ? '' : ` ${choice}`;
  return only.length < longestChoice ? `chunkwatch resume ${run}${only}${more}` : null;
}
