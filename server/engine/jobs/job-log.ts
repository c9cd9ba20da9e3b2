/** The log of a job that was submitted by hand: its output and its errors in one. */
import type { Host } from '../../hosts/host';
import { JoinedLog } from '../../hosts/joined-log';
import { fileLog, type Log, noLog } from '../../hosts/log';
import { isPending } from '../../model/cluster/job';
import { isSettled, type KnownJob } from '../../model/cluster/known-job';
import { logHeading } from '../../model/cluster/log-headings';
import type { JobBoard } from './job-board';

const logsKept = 200;

/** On each host, the logs that were read last. Each remembers the order in which its files grew. */
const recent = new WeakMap<Host, Map<string, JoinedLog>>();

function joinedLog(host: Host, job: KnownJob, output: string, errors: string): Log {
  const logs = recent.get(host) ?? new Map<string, JoinedLog>();
  recent.set(host, logs);
  const key = JSON.stringify([job.id, output, errors]);
  const log =
    logs.get(key) ??
    new JoinedLog([
      { path: output, heading: logHeading('output', output) },
      { path: errors, heading: logHeading('errors', errors) },
    ]);
  logs.delete(key);
  logs.set(key, log);
  const [oldest = key] = logs.keys();
  if (logs.size > logsKept) logs.delete(oldest);
  return { read: (range) => log.read(host, range), search: (search) => log.search(host, search) };
}

export const unknownLog = noLog('It may have written a log, but its path is not known.');

export async function logOfJob(
  { host, board }: { host: Host; board: Pick<JobBoard, 'logsOf' | 'ownLogs'> },
  job: KnownJob,
): Promise<Log> {
  // A file at its path would be that of some earlier job.
  if (!isSettled(job) && isPending(job.state)) return noLog();
  const paths = [...new Set(await board.logsOf(job))];
  const [output, errors] = paths;
  if (output === undefined) return unknownLog;
  const log = errors === undefined ? fileLog(host, output) : joinedLog(host, job, output, errors);
  return {
    search: (search) => log.search(search),
    async read(range) {
      const part = await log.read(range);
      if (part.size === null) return { ...part, missing: `There is no file at ${paths.join(' or ')}.` };
      const own = board.ownLogs(job) ?? [];
      return paths.every((path) => own.includes(path)) ? part : { ...part, isShared: true };
    },
  };
}
