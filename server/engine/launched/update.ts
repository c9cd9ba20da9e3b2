/** Takes a corrected run file for every chunk that has not started. */
import { isDeepStrictEqual } from 'node:util';
import { isBatchScript } from '../../formats/equal-run-file';
import { loadRunFile, type RunFile, workPathOf } from '../../formats/run-file';
import type { RunFileSource } from '../../model/api/views';
import { type LiveAttempt, watching } from '../../model/attempt/attempt';
import { badInput } from '../../model/errors';
import { changedUploads, changesBetween } from '../../model/run/changes';
import type { RunSpec } from '../../model/run/run';
import { originOf } from '../../sources/native/origin';
import type { RunFolder } from '../../sources/native/run-folder';
import type { Clusters } from '../clusters/registry';
import { changing } from '../runs/change';
import type { TrackedRun } from '../runs/tracked-run';
import { readWithFiles } from './gather';
import { runFileOf } from './given';
import { withdrawOutdated } from './retries';

/** The run file of a correction. Naming the run's own script or list again is the same as naming nothing. */
function correctedFile(earlier: RunFile, source: RunFileSource): RunFile {
  const isSame = source.text === undefined && (source.file === undefined || source.file === workPathOf(earlier));
  if (isSame) return earlier.file === null ? earlier : loadRunFile(earlier.file);
  const given = runFileOf({ folder: earlier.folder, ...source });
  if (isBatchScript(given.text, given.file))
    throw badInput(
      'That is a batch script, and not the one of this run. Correct that one where it lies, and give --update no file.',
    );
  return given;
}

export async function readCorrection(tracked: TrackedRun, clusters: Clusters, source: RunFileSource) {
  const earlier = originOf(tracked.run);
  const given = correctedFile(earlier, source);
  const [{ spec }] = await readWithFiles(clusters, given, tracked.run.cluster);
  return { given, spec };
}

type Correction = Awaited<ReturnType<typeof readCorrection>>;

/** Checks a correction, and says what it would change. */
export function previewUpdate(tracked: TrackedRun, { given, spec: read }: Correction) {
  const earlier = originOf(tracked.run);
  const spec = { ...read };
  const before = tracked.run.spec;
  if (!isDeepStrictEqual(spec.axes, before.axes)) {
    throw badInput(
      'The axes, or the table, files, array or lines that they come from, have changed, so the chunks are no longer the same. Undo that, or start a new run.',
    );
  }
  const files = ({ outputs }: RunSpec) => outputs.map(({ name, file, keep }) => [name, file, keep]);
  if (tracked.counts.done + tracked.counts.running > 0 && !isDeepStrictEqual(files(spec), files(before))) {
    throw badInput('The outputs have changed, and some chunks have the old ones. Undo that, or start a new run.');
  }
  // A limit that was changed while the run went stays, unless the file changes it too.
  const typedLimit = (text: string) => /^maxRunning:.*/m.exec(text)?.[0];
  const isTypedAlike = typedLimit(given.text) === typedLimit(earlier.text);
  const isAlikeInScript = spec.script && spec.script.throttle === before.script?.throttle;
  if (isTypedAlike && (typedLimit(given.text) || isAlikeInScript)) spec.maxRunning = before.maxRunning;
  const origin = { ...earlier, ...given, file: given.file ?? earlier.file };
  return { spec, origin, changes: changesBetween(before, spec) };
}

/** Nothing may be submitted meanwhile. It also writes anew a folder that has lost its scripts or uploads. */
export async function update(tracked: TrackedRun, folder: RunFolder, correction: Correction): Promise<string[]> {
  const { spec, origin, changes } = previewUpdate(tracked, correction);
  const before = tracked.run;
  const isWhole = await folder.isWhole(before);
  if (!isWhole) changes.push("The run's scripts and uploads were missing from its folder, and are back.");
  if (changes.length === 0) return changes;
  const next = { spec, origin, version: before.version + 1, guard: { isArmed: true, message: null } };
  const unreported = () => tracked.live.filter(({ watch }) => !watch.report);
  const withdrawQueued = async () => {
    tracked.commit({ attempts: withdrawOutdated(tracked, () => true) });
    await folder.revoke(unreported());
  };
  const doubted = (attempt: LiveAttempt) => watching(attempt, { claimMayBeLost: true });
  // The uploads are replaced where they lie, so no job of the old version may begin after that.
  if (isWhole) await withdrawQueued();
  else tracked.commit({ attempts: unreported().map((attempt) => changing(attempt, doubted)) });
  await folder.publish({ ...before, ...next }, isWhole ? changedUploads(before.spec, spec) : spec.upload);
  if (!isWhole) await withdrawQueued();

  const [was, is] = [before.spec, spec].map(({ resources }) => tracked.driver.withFigures?.(resources));
  const keeps = (resource: 'memoryBytes' | 'timeSeconds', key: string) =>
    is?.[resource] === was?.[resource] && spec.varying[key] === before.spec.varying[key];
  const keepsMemory = keeps('memoryBytes', 'memory');
  const keepsTime = keeps('timeSeconds', 'time');
  tracked.commit({
    run: { ...next, stall: null, setupFailure: null, ...(!isWhole && { recordedHolds: null }) },
    // What the file now asks for replaces what retries had raised.
    requests: new Map(
      [...tracked.requests].map(([chunk, own]) => [
        chunk,
        { memoryBytes: keepsMemory ? own.memoryBytes : null, timeSeconds: keepsTime ? own.timeSeconds : null },
      ]),
    ),
    events: [{ type: 'corrected', version: next.version, changes }],
  });
  return changes;
}
