/** Where a chunk's outputs lie, on the cluster and here. */
import { dirname, join } from 'node:path';
import type { Transfer } from '../../collect/fetch';
import { extensionOf } from '../../collect/job';
import type { Attempt } from '../../model/attempt/attempt';
import type { Output, Run } from '../../model/run/run';
import type { Home } from '../../system/paths';
import type { TrackedRun } from '../runs/tracked-run';

export const chunksFolder = (home: Home, run: Run) => join(home.outputs, run.id, 'chunks');

export const localPath = (home: Home, run: Run, { name, file }: Output, chunk: number) =>
  `${chunksFolder(home, run)}/${name}/${chunk}${extensionOf(file)}`;

export function transfersOf({ run, driver }: TrackedRun, attempt: Attempt, home: Home): Transfer[] {
  return run.spec.outputs.flatMap((output) => {
    const recorded = attempt.outputs.find(({ name }) => name === output.name);
    if (!recorded) return [];
    const remote = driver.outputPath(attempt, output);
    // A startR suite has a second folder, on the workstation.
    const folder = remote.startsWith(`${run.folder}/`) ? run.folder : dirname(remote);
    return { ...recorded, remote, folder, local: localPath(home, run, output, attempt.chunk) };
  });
}
