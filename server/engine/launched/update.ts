/** Takes a corrected run file for every chunk that has not started. */
import { isDeepStrictEqual } from 'node:util';
import { loadRunFile, type RunFile, readRunFile } from '../../formats/run-file';
import { changedUploads, changesBetween } from '../../model/run/changes';
import { badInput } from '../../model/errors';
import type { RunSpec } from '../../model/run/run';
import type { RunFileSource } from '../../model/api/views';
import { byUser } from '../runs/actions';
import type { Engine } from '../engine';
import { runFileOf } from './launch';
import { withdrawOutdated } from './retries';
import type { TrackedRun } from '../runs/tracked-run';

export function runFileIn(tracked: TrackedRun): RunFile {
  if (tracked.source.kind === 'launcher') return tracked.run.origin as RunFile;
  throw badInput(`${tracked.run.spec.name} was adopted, so it has no run file.`);
}

/** Checks a correction, and says what it would change. */
export async function previewUpdate(engine: Engine, tracked: TrackedRun, source: RunFileSource) {
  const earlier = runFileIn(tracked);
  const again = () => (earlier.file === null ? earlier : loadRunFile(earlier.file));
  const given =
    source.file !== undefined || source.text !== undefined ? runFileOf({ folder: earlier.folder, ...source }) : again();
  const configs = await engine.reloadConfig();
  const [{ spec }] = readRunFile(given, configs, tracked.run.cluster);
  const before = tracked.run.spec;
  if (!isDeepStrictEqual(spec.axes, before.axes)) {
    throw badInput(
      'The axes or the table have changed, so the chunks are no longer the same. Undo that, or start a new run.',
    );
  }
  const files = ({ outputs }: RunSpec) => outputs.map(({ name, file, keep }) => [name, file, keep]);
  if (tracked.counts.done + tracked.counts.running > 0 && !isDeepStrictEqual(files(spec), files(before))) {
    throw badInput('The outputs have changed, and some chunks have the old ones. Undo that, or start a new run.');
  }
  // A limit that was changed while the run went stays, unless the file changes it too.
  const typedLimit = (text: string) => /^maxRunning:.*/m.exec(text)?.[0];
  if (typedLimit(given.text) && typedLimit(given.text) === typedLimit(earlier.text))
    spec.maxRunning = before.maxRunning;
  return { spec, origin: { ...given, file: given.file ?? earlier.file }, changes: changesBetween(before, spec) };
}

export async function update(engine: Engine, tracked: TrackedRun, source: RunFileSource): Promise<string[]> {
  const { spec, origin, changes } = await previewUpdate(engine, tracked, source);
  if (changes.length === 0) return changes;
  if (tracked.isUpdating) throw badInput('Another correction of this run is under way. Try again when it has ended.');
  const { host, connection } = engine.cluster(tracked.run.cluster);
  const { launcher, run: before } = tracked;
  const next = { spec, origin, version: before.version + 1, guard: { isArmed: true, message: null } };
  tracked.isUpdating = true;
  tracked.clicks++;
  try {
    // The uploads are replaced where they lie, so no job of the old version may begin after that.
    tracked.commit({ attempts: withdrawOutdated(tracked, () => true) });
    await connection.onBehalf(() =>
      launcher.revoke(
        host,
        before,
        tracked.live.filter((attempt) => !attempt.watch.report),
      ),
    );
    await launcher.publish(host, { ...before, ...next }, changedUploads(before.spec, spec));
    const keeps = (resource: 'memoryBytes' | 'timeSeconds', key: string) =>
      spec.resources[resource] === before.spec.resources[resource] && spec.varying[key] === before.spec.varying[key];
    const [memory, time] = [keeps('memoryBytes', 'memory'), keeps('timeSeconds', 'time')];
    tracked.commit({
      run: next,
      // What the file now asks for replaces what retries had raised.
      requests: new Map(
        [...tracked.requests].map(([chunk, own]) => [
          chunk,
          { memoryBytes: memory ? own.memoryBytes : null, timeSeconds: time ? own.timeSeconds : null },
        ]),
      ),
      events: [byUser([`Corrected the run, as version ${next.version}:`, ...changes].join('\n'))],
    });
  } finally {
    tracked.isUpdating = false;
    engine.cluster(before.cluster).attend();
  }
  return changes;
}
