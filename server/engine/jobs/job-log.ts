/** The log of a job that was submitted by hand: its output and its errors in one. */
import type { Host } from '../../hosts/host';
import { JoinedLog } from '../../hosts/joined-log';
import { readPart } from '../../hosts/read-part';
import type { LogView } from '../../model/api/views';
import { isPending } from '../../model/cluster/job';
import { isSettled, type KnownJob } from '../../model/cluster/known-job';
import { logHeading } from '../../model/cluster/log-headings';
import type { JobBoard } from './job-board';

const logsKept = 200;

/** On each host, the logs that were read last. Each remembers the order in which its files grew. */
const recent = new WeakMap<Host, Map<string, JoinedLog>>();

function joinedLog(host: Host, job: KnownJob, output: string, errors: string): JoinedLog {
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
  return log;
}

export const unknownLog: LogView = {
  text: '',
  from: 0,
  to: 0,
  size: null,
  missing: 'It may have written a log, but its path is not known.',
};

/** From the byte `from` onwards, or else the last 64 kB before `to` or the end. */
export async function readJobLog(
  { host, board }: { host: Host; board: Pick<JobBoard, 'logsOf' | 'ownLogs'> },
  job: KnownJob,
  range: { from?: number; to?: number } = {},
): Promise<LogView> {
  // A file at its path would be that of some earlier job.
  if (!isSettled(job) && isPending(job.state)) return { text: '', from: 0, to: 0, size: null };
  const paths = [...new Set(await board.logsOf(job))];
  const [output, errors] = paths;
  if (output === undefined) return unknownLog;
  const part = await (errors === undefined
    ? readPart(host, output, range)
    : joinedLog(host, job, output, errors).read(host, range));
  if (part.size === null) return { ...part, missing: `There is no file at ${paths.join(' or ')}.` };
  const own = board.ownLogs(job) ?? [];
  return paths.every((path) => own.includes(path)) ? part : { ...part, isShared: true };
}
