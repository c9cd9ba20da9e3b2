/** Adopts one of the user's own runs, which goes on from here. */
import { randomUUID } from 'node:crypto';
import { restingState } from '../../model/attempt/intents';
import { toCell } from '../../model/attempt/states';
import { badInput } from '../../model/errors';
import type { Run } from '../../model/run/run';
import { stepNameOf, wholeIdOf } from '../../model/steps/names';
import { native } from '../../sources/native';
import { stepFolder } from '../../model/steps/folders';
import { originOf } from '../../sources/native/origin';
import type { Cluster } from '../clusters/cluster';
import type { Change } from '../runs/change';
import type { Runs } from '../runs/registry';
import type { TrackedRun } from '../runs/tracked-run';
import type { Whole } from '../steps/whole';
import { readHistory, takeIn } from './catch-up';
import { wishesIn } from './holds';

/** Gives the first change of a run, or of one step: all that its folder records. */
async function readFolder(cluster: Cluster, run: Run) {
  const folder = cluster.remote.runFolder(run.folder);
  const history = await readHistory({ cluster, folder }, run, (await folder.readArrays(0)).arrays);
  const holds = await folder.readHolds();
  const wishes = wishesIn(holds);
  for (const [chunk, tries] of history.missed) {
    const last = tries.at(-1);
    const isMarked = last?.report?.marked && wishes.get(chunk) !== 'skip';
    if (last && (last.array.number > (holds?.arrays ?? 0) || isMarked)) wishes.delete(chunk);
  }
  const change = (tracked: TrackedRun): Change => {
    const taken = takeIn(tracked, history, (chunk) => wishes.get(chunk));
    const resting = [...wishes].filter(([chunk]) => chunk <= tracked.cells.length);
    const cells = new Map(resting.map(([chunk, wish]) => [chunk, toCell(restingState[wish])]));
    return { ...taken, cells, events: [...(taken.events ?? []), { type: 'adopted' }] };
  };
  return { hasBegun: history.arrays.length > 0, change };
}

/** The cluster must have looked back to the run's start. */
export async function takeOver(runs: Runs, cluster: Cluster, path: string): Promise<Whole> {
  const folder = cluster.remote.runFolder(path);
  const [first, ...others] = await folder.readRuns();
  const known = runs.get(first.id);
  const id = wholeIdOf(first);
  if (known)
    throw badInput(
      `This is run ${id}, which is here already with the folder ${runs.wholeOf(known).folder}. First: chunkwatch remove ${id}`,
    );
  const keeper = randomUUID();
  const runOf = (stored: typeof first): Run => ({
    ...runs.newRun({
      ...stored,
      source: native.name,
      cluster: cluster.config.name,
      folder: stepFolder(path, stepNameOf(stored.spec)),
    }),
    ...stored,
    origin: { ...originOf(stored), keeper },
    recordedHolds: 'unknown',
  });
  const all: [Run, ...Run[]] = [runOf(first), ...others.map(runOf)];
  // First, so that nothing is added to the history after it has been read.
  await folder.takeOver(all[0]);
  const read = new Map<string, Awaited<ReturnType<typeof readFolder>>>();
  for (const run of all) read.set(run.id, await readFolder(cluster, run));
  const hasBegun = [...read.values()].some((one) => one.hasBegun);
  for (const run of all) run.awaits = (!hasBegun && originOf(run).after) || null;
  return runs.add(all, (tracked) => read.get(tracked.run.id)?.change(tracked) ?? {});
}
