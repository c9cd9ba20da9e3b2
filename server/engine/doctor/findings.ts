/** What the doctor's job shows, and what follows for config.yaml. All of it is pure. */
import type { JobFinding } from '../../model/api/cluster-views';
import type { Report } from '../../model/attempt/attempt';
import { exitedCleanly, exitedWell } from '../../model/attempt/judge';
import { oneLine, sentence } from '../../model/text';
import { formatDuration, formatSize, typedDuration, typedSize } from '../../model/units';
import { trialIsLeft } from '../../schedulers/scheduler';
import { commandBegan, submitAnswerIn, toldBy } from './probe';
import type { Arrival, Seen } from './seen';

type Result = Omit<JobFinding, 'check'>;

const resulting =
  (result: Result['result']) =>
  (message: string, setting: string | null = null): Result => ({ result, message, setting });
const ok = resulting('ok');
const warning = resulting('warning');
const failed = resulting('failed');

const seconds = (ms: number) => formatDuration(ms / 1000);
const workdirOf = ({ folder }: Seen) => folder.replace(/\/[^/]*$/, '');
const requestOf = ({ asked }: Seen) => asked.memoryHardBytes ?? asked.memoryBytes ?? 0;

/** The judge's words, and the job's own last ones. */
function evidenceOf({ verdict, errorLine, schedulerOutput }: Seen): string {
  const words = errorLine ?? oneLine(schedulerOutput?.slice(-300) ?? '');
  const evidence = verdict.state === 'done' ? 'The job ended without an error.' : (verdict.evidence ?? '');
  return [evidence && sentence(evidence), words && !evidence.includes(words) && `It wrote: "${words}".`]
    .filter(Boolean)
    .join(' ');
}

function jobFailure(seen: Seen): Result {
  const { verdict, asked, config } = seen;
  const evidence = evidenceOf(seen);
  const more = (resource: string) => failed(`${evidence} Ask for more by default.`, `resources: {${resource}}`);
  if (verdict.cause === 'memory') return more(`memory: ${typedSize(4 * requestOf(seen))}`);
  if (verdict.cause === 'time') return more(`time: ${typedDuration(4 * (asked.timeSeconds ?? 300))}`);
  if (verdict.cause !== 'submit')
    return failed(`${evidence} Send it again. If it fails again, try other nodes.`, 'resources: {queue: NAME}');
  const request = [formatSize(requestOf(seen)), asked.timeSeconds && formatDuration(asked.timeSeconds)].filter(Boolean);
  return failed(
    `The scheduler refused a job of ${request.join(' and ')}: ${evidence} Name what the site wants of every job${config.template ? `, or mend ${config.template}` : ''}.`,
    'resources: {queue: NAME, account: NAME}',
  );
}

const folderFailure = (seen: Seen) =>
  failed(
    `The node does not see ${workdirOf(seen)}, or cannot write there. ${evidenceOf(seen)} Choose a folder that the nodes share with the login node.`,
    'workdir: /PATH/THAT/NODES/SHARE',
  );

const profileFailure = (seen: Seen) =>
  failed(
    `The job started, and its command did not. ${evidenceOf(seen)} No setting gets round this: look for a line that exits or hangs in your bash profile` +
      `${seen.config.template ? ` and in ${seen.config.template}` : ''}.`,
  );

const latencySetting = (ms: number) => `fileLatency: ${typedDuration(ms / 1000)}`;

const filesNeverCame = (seen: Seen) =>
  failed(
    `The scheduler saw the job succeed, but its report had not appeared long after the ${seconds(seen.config.fileLatencyMs)} of fileLatency. ` +
      'Allow more, or choose another "workdir".',
    latencySetting(5 * seen.config.fileLatencyMs),
  );

// Both hosts read their clock and a file's in whole seconds.
const roundingMs = 2000;

/**
 * How far the node's clock is ahead of the login node's. Each is compared with the time that the file server gives a
 * new file. Some file systems take that from the writer, so the order of events bounds the answer too.
 */
function nodeAheadMs(seen: Seen, report: Report, { seenAt }: Arrival): number {
  const byFiles = 1000 * (toldBy(report).aheadOfFiles - seen.loginAheadOfFiles);
  const least = (report.endedAt ?? 0) - seenAt;
  const most = (report.startedAt ?? Infinity) - seen.notBefore;
  return Math.max(least, Math.min(most, Math.abs(byFiles) > roundingMs ? byFiles : 0));
}

function latency({ config }: Seen, writtenAt: number, { missedAt, seenAt }: Arrival): Result {
  const { fileLatencyMs } = config;
  const least = (missedAt ?? writtenAt) - writtenAt;
  const most = Math.max(100, seenAt - writtenAt);
  const allowed = `fileLatency allows ${seconds(fileLatencyMs)}`;
  if (least > fileLatencyMs / 2) {
    // The look that found them may have come much later than they did.
    const setting = latencySetting(4 * Math.min(most, least + config.filePollMs));
    return (least > fileLatencyMs ? failed : warning)(
      `Its files took over ${seconds(least)} to appear, and ${allowed}. A chunk whose files take longer than that reads as lost.`,
      setting,
    );
  }
  if (most > Math.max(fileLatencyMs, 2 * config.filePollMs))
    return warning('It was not measured, since chunkwatch could not look when the job ended. Send the job again.');
  const within = `Its files appeared within ${seconds(most)}, and ${allowed}.`;
  // One job is a small sample, and NFS may cache a folder for a minute.
  const enoughMs = Math.max(60_000, 10 * most);
  return 2 * enoughMs <= fileLatencyMs
    ? ok(`${within} Less would tell of a lost job sooner.`, latencySetting(enoughMs))
    : ok(within);
}

function clock(aheadMs: number): Result {
  if (Math.abs(aheadMs) < 30_000) return ok("It agrees with the login node's.");
  return warning(
    `It is ${seconds(Math.abs(aheadMs))} ${aheadMs > 0 ? 'ahead of' : 'behind'} the login node's, so times in the queue are off by that much. ` +
      "Only the site's admins can set it; until then, keep to other nodes.",
    'resources: {hosts: [NAME, NAME]}',
  );
}

/** A warning about the site's own set-up. All that the user can do is to have every run ask for memory. */
function wantingRequest({ config: { resources } }: Seen, message: string): Result {
  return (resources.memoryBytes ?? resources.memoryHardBytes)
    ? warning(`${message} With your "resources" every run does, and no setting does more.`)
    : warning(`${message} Let every run ask.`, 'resources: {memory: 2G}');
}

function memoryLimit(seen: Seen, report: Report): Result {
  const { addressBytes, cgroupBytes } = toldBy(report);
  const request = requestOf(seen);
  const limit = Math.min(addressBytes ?? Infinity, cgroupBytes ?? Infinity);
  const asked = `It asked for ${formatSize(request)}`;
  // A site may allow some more than was asked. Far more is its default, or the node's own limit.
  const isNearRequest = (bytes: number) => bytes >= 0.9 * request && bytes <= 1.25 * request;
  if (!isNearRequest(limit)) {
    const found = `${asked}, and found ${limit === Infinity ? 'no limit' : `a limit of ${formatSize(limit)}`} in ulimit and its cgroup.`;
    if (limit > request && isNearRequest(seen.record?.memoryBytes ?? 0))
      return wantingRequest(
        seen,
        `${found} The scheduler has the request on record, and may watch the use itself. It can do so only for a run that asks for memory.`,
      );
    const { template, name } = seen.config;
    return warning(
      `${found} ${template ? 'See that the template asks' : 'If the site wants it otherwise, write a template that asks'} for memory as the site counts it.`,
      `template: ${template ?? `~/${name}.liquid`}`,
    );
  }
  if (limit === cgroupBytes) return ok(`${asked}, and its cgroup limits it to ${formatSize(limit)}.`);
  return ok(
    `${asked}, and ulimit limits it to ${formatSize(limit)}. That counts what a program reserves, so a run of Java or many threads may need "memoryHard" well above its use.`,
  );
}

function memoryAccounting(seen: Seen): Result {
  const peak = seen.record?.peakBytes;
  if (peak) {
    const caveat = seen.peakCountsCache
      ? " That may count the page cache, so chunkwatch's own samples come first."
      : '';
    return ok(`The scheduler recorded a peak of ${formatSize(peak)}.${caveat}`);
  }
  return wantingRequest(
    seen,
    'The scheduler recorded no peak: it keeps none, or samples too seldom for so short a job. ' +
      "chunkwatch's own samples tell that a chunk ran out of memory only in a run that asks for some.",
  );
}

function submitting({ log, config }: Seen, exitCode: number): Result {
  if (exitCode === 0) {
    return config.relay
      ? ok('A job may submit further jobs, as the relay needs.')
      : ok('A job may submit further jobs, so the relay can be turned on, with "relay: true".');
  }
  const answer = submitAnswerIn(log) || `exit ${exitCode}`;
  if (exitCode === trialIsLeft)
    return warning(
      `A job may submit, but could not delete its held job "trial": "${answer}". Kill that on the Jobs page.`,
    );
  const waits =
    'So the relay cannot work: retries, later steps, "mergeTo" and chunks beyond "maxQueued" will wait for chunkwatch.';
  return exitCode === 127
    ? warning(`A job does not find the submit command: "${answer}". ${waits}`, 'setup: module load NAME')
    : warning(`A job may not submit: "${answer}". ${waits} Another queue may allow it.`, 'resources: {queue: NAME}');
}

/** What depends on something that failed is left out. */
function resultsOf(seen: Seen): Partial<Record<JobFinding['check'], Result>> {
  const { verdict, report, arrival, record, schedulerOutput } = seen;
  const folder = ok(`The node sees ${workdirOf(seen)}, and can write there.`);
  const isJobsFault = ['submit', 'node', 'memory', 'time'].includes(verdict.cause ?? '');
  if (!report?.startedAt) {
    if (isJobsFault) return { job: jobFailure(seen) };
    // Some schedulers copy the output back, from a node that lacks the folder.
    const hasWritten = schedulerOutput !== null && !schedulerOutput.includes(seen.folder);
    if (hasWritten) return { 'work folder': folder, profile: profileFailure(seen) };
    return exitedWell(record?.ending)
      ? { 'file latency': filesNeverCame(seen) }
      : { 'work folder': folderFailure(seen) };
  }
  if (!arrival && exitedWell(record?.ending)) return { 'work folder': folder, 'file latency': filesNeverCame(seen) };
  if (!commandBegan(report)) {
    // A profile that hangs runs into the time limit.
    const isProfilesFault = !isJobsFault || verdict.cause === 'time';
    return {
      'work folder': folder,
      ...(isProfilesFault ? { profile: profileFailure(seen) } : { job: jobFailure(seen) }),
    };
  }
  const profile = ok(`It lets the command run, and takes ${formatDuration(report.phases.setup ?? 0)} to load.`);
  if (!arrival || !exitedCleanly(report) || isJobsFault) return { profile, job: jobFailure(seen) };

  const aheadMs = nodeAheadMs(seen, report, arrival);
  const { submitExit } = toldBy(report);
  return {
    'work folder': folder,
    profile,
    'file latency': latency(seen, (report.endedAt ?? 0) - aheadMs, arrival),
    clock: clock(aheadMs),
    'memory limit': memoryLimit(seen, report),
    'memory accounting': memoryAccounting(seen),
    ...(submitExit !== null && { submitting: submitting(seen, submitExit) }),
  };
}

export const findingsOf = (seen: Seen): JobFinding[] =>
  Object.entries(resultsOf(seen)).map(([check, result]) => ({ check: check as JobFinding['check'], ...result }));
