/** What is read from the cluster on request. */
import { fileLog, type Log, noLog } from '../../hosts/log';
import { readPart } from '../../hosts/read-part';
import type { ScriptView } from '../../model/api/views';
import { UserError } from '../../model/errors';
import { nameOfChunk } from '../../model/run/names';
import type { Clusters } from '../clusters/registry';
import { logOfJob, unknownLog } from '../jobs/job-log';
import type { TrackedRun } from '../runs/tracked-run';
import { attemptsOf } from './chunks';

/** The latest, unless one is named. */
function attemptOf(tracked: TrackedRun, chunk: number, number: number | undefined) {
  const attempts = attemptsOf(tracked, chunk);
  const attempt = number === undefined ? attempts.at(-1) : attempts[number - 1];
  if (!attempt && number !== undefined)
    throw new UserError('not-found', `Chunk ${nameOfChunk(tracked.run.spec.axes, chunk)} has no attempt ${number}.`);
  return attempt;
}

/** Whether its log may still grow. */
export function isWriting(tracked: TrackedRun, chunk: number, number: number): boolean {
  const last = tracked.lastOf(chunk);
  return last?.number === number && tracked.driver.isLive(last);
}

export async function logOfChunk(
  clusters: Clusters,
  tracked: TrackedRun,
  chunk: number,
  number?: number,
): Promise<Log> {
  const attempt = attemptOf(tracked, chunk, number);
  const files = attempt && (await tracked.driver.findFiles(attempt));
  if (!files) return noLog();
  const cluster = clusters.find(tracked.run.cluster);
  if (files.job) return logOfJob(cluster, files.job);
  return files.log ? fileLog(cluster.host, files.log, files.logMarks) : unknownLog;
}

export async function readScript(
  clusters: Clusters,
  tracked: TrackedRun,
  chunk: number,
  number?: number,
): Promise<ScriptView> {
  const attempt = attemptOf(tracked, chunk, number);
  const files = attempt && (await tracked.driver.findFiles(attempt));
  const read = async (path: string | null | undefined) =>
    (path && (await readPart(clusters.find(tracked.run.cluster).host, path)).text) || null;
  return {
    command: tracked.run.spec.command || null,
    job: await read(files?.jobScript),
    schedulerOutput: await read(files?.schedulerOutput),
  };
}
