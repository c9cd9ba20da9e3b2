/** Where a chunk's outputs lie, on the cluster and here. */
import { dirname, join } from 'node:path';
import type { Transfer } from '../../collect/fetch';
import type { Attempt } from '../../model/attempt/attempt';
import { extensionOf } from '../../model/run/outputs';
import type { Output, Run } from '../../model/run/run';
import type { Home } from '../../system/paths';
import type { TrackedRun } from '../runs/tracked-run';

export const usualChunksFolder = (home: Home, run: Run) => join(home.outputs, run.id, 'chunks');

/** Results lie beside it, so it gives way to an output of its name. No output's name begins with a dot. */
export function chunksFolder(home: Home, run: Run): string {
  const isTaken = run.spec.outputs.some(({ name }) => name.toLowerCase() === 'chunks');
  return isTaken ? join(home.outputs, run.id, '.chunks') : usualChunksFolder(home, run);
}

export const localPath = (home: Home, run: Run, { name, file }: Output, chunk: number) =>
  `${chunksFolder(home, run)}/${name}/${chunk}${extensionOf(file)}`;

export function transfersOf({ run, driver }: TrackedRun, attempt: Attempt, home: Home): Transfer[] {
  return run.spec.outputs.flatMap((output) => {
    const recorded = attempt.outputs.find(({ name }) => name === output.name);
    if (!recorded || output.mergeTo !== undefined) return [];
    const remote = driver.outputPath(attempt, output);
    // A startR suite has a second folder, on the workstation.
    const folder = remote.startsWith(`${run.folder}/`) ? run.folder : dirname(remote);
    return { ...recorded, remote, folder, local: localPath(home, run, output, attempt.chunk) };
  });
}
