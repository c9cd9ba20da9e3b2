/** What is read from the cluster on request. */
import { readPart } from '../../hosts/read-part';
import { UserError } from '../../model/errors';
import type { LogView, ScriptView } from '../../model/api/views';
import type { Engine } from '../engine';
import type { TrackedRun } from '../runs/tracked-run';
import { attemptsOf } from './chunks';

/** The latest attempt's, unless one is named. Null while the chunk has none. */
async function filesOf(engine: Engine, tracked: TrackedRun, chunk: number, number: number | undefined) {
  const attempts = attemptsOf(tracked, chunk);
  const attempt = number === undefined ? attempts.at(-1) : attempts[number - 1];
  if (!attempt && number !== undefined) throw new UserError('not-found', `Chunk ${chunk} has no attempt ${number}.`);
  if (!attempt?.found) return attempt ? tracked.launcher.files(tracked.run, tracked.placed(attempt)) : null;
  const { log, script, job } = attempt.found;
  const { board } = engine.cluster(tracked.run.cluster);
  const known = log === null && job && board.find(job, job.name ?? undefined);
  const [output, errors] = known ? await board.logsOf(known) : [];
  return { marks: attempt.found.logMarks, log: log ?? output, jobScript: script ?? undefined, schedulerOutput: errors };
}

export async function readLog(
  engine: Engine,
  tracked: TrackedRun,
  chunk: number,
  { attempt, ...range }: { attempt?: number; from?: number; to?: number },
): Promise<LogView> {
  const files = await filesOf(engine, tracked, chunk, attempt);
  return files?.log
    ? readPart(engine.cluster(tracked.run.cluster).host, files.log, range, 'marks' in files ? files.marks : undefined)
    : { text: '', from: 0, to: 0, size: null };
}

export async function readScript(
  engine: Engine,
  tracked: TrackedRun,
  chunk: number,
  attempt?: number,
): Promise<ScriptView> {
  const files = await filesOf(engine, tracked, chunk, attempt);
  const read = async (path: string | undefined) =>
    (path && (await readPart(engine.cluster(tracked.run.cluster).host, path)).text) || null;
  return {
    command: tracked.run.spec.command || null,
    job: await read(files?.jobScript),
    schedulerOutput: await read(files?.schedulerOutput),
  };
}
