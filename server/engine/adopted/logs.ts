/** A tool may give a chunk's next try the same log files as its last, so these are copied before a resume. */
import type { Host } from '../../hosts/host';
import { type AdoptedAttempt, hasEnded, type JobInfo } from '../../model/attempt/attempt';
import { batches } from '../../model/lists';
import { quote } from '../../model/text';
import { changing } from '../runs/change';
import type { TrackedRun } from '../runs/tracked-run';

const isCopy = (log: string | null) => /\.try\d+$/.test(log ?? '');

/** What is seen of a try that has been stored. Its tool knows nothing of the copy, and names the next try's log. */
export const withKeptLog = (stored: JobInfo, seen: JobInfo): JobInfo =>
  isCopy(stored.log) ? { ...seen, log: stored.log } : seen;

/** `filesBeside` gives all that a try writes, from its log's path. Each attempt then names its copy as its log. */
export async function keepLogs(
  tracked: TrackedRun,
  host: Host,
  attempts: readonly AdoptedAttempt[],
  filesBeside: (log: string) => string[],
): Promise<void> {
  const ended = attempts.filter(
    ({ state, info }) => (hasEnded(state) || state === 'finishing') && info.log !== null && !isCopy(info.log),
  );
  for (const batch of batches(ended, 100)) {
    const copies = batch.flatMap(({ info, number }) =>
      filesBeside(info.log ?? '').map(
        (path) => `[ ! -e ${quote(path)} ] || cp -p ${quote(path)} ${quote(`${path}.try${number}`)} || exit`,
      ),
    );
    await host.must(copies.join('\n'), { timeoutMs: 600_000 });
    const withCopy = (attempt: AdoptedAttempt) => ({
      ...attempt,
      info: { ...attempt.info, log: `${attempt.info.log}.try${attempt.number}` },
    });
    tracked.commit({ attempts: batch.map((attempt) => changing(attempt, withCopy)) });
  }
}
