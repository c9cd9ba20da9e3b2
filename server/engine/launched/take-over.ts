/** Adopts one of the user's own runs, which goes on from here. */
import { randomUUID } from 'node:crypto';
import { restingState } from '../../model/attempt/intents';
import { toCell } from '../../model/attempt/states';
import { badInput } from '../../model/errors';
import type { Run } from '../../model/run/run';
import { native } from '../../sources/native';
import { originOf } from '../../sources/native/origin';
import type { Cluster } from '../clusters/cluster';
import type { Runs } from '../runs/registry';
import type { TrackedRun } from '../runs/tracked-run';
import { readHistory, takeIn } from './catch-up';
import { wishesIn } from './holds';

/** The cluster must have looked back to the run's start. */
export async function takeOver(runs: Runs, cluster: Cluster, path: string): Promise<TrackedRun> {
  const folder = cluster.remote.runFolder(path);
  const stored = await folder.readRun();
  const known = runs.get(stored.id);
  if (known)
    throw badInput(
      `This is run ${stored.id}, which is here already with the folder ${known.run.folder}. First: chunkwatch remove ${stored.id}`,
    );
  const run: Run = {
    ...runs.newRun({ ...stored, source: native.name, cluster: cluster.config.name, folder: path }),
    ...stored,
    origin: { ...originOf(stored), keeper: randomUUID() },
    recordedHolds: 'unknown',
  };
  // First, so that nothing is added to the history after it has been read.
  await folder.takeOver(run);
  const history = await readHistory({ cluster, folder }, run, (await folder.readArrays(0)).arrays);
  const holds = await folder.readHolds();
  const wishes = wishesIn(holds);
  for (const [chunk, tries] of history.missed) {
    const last = tries.at(-1);
    if (last && (last.array.number > (holds?.arrays ?? 0) || last.report?.marked)) wishes.delete(chunk);
  }
  return runs.add(run, (tracked) => ({
    ...takeIn(tracked, history, (chunk) => wishes.get(chunk)),
    cells: new Map(
      [...wishes]
        .filter(([chunk]) => chunk <= tracked.cells.length)
        .map(([chunk, action]) => [chunk, toCell(restingState[action])]),
    ),
    events: [{ type: 'adopted' }],
  }));
}
