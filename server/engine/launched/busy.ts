import { isInQueue } from '../../model/cluster/known-job';
import type { Cluster } from '../clusters/cluster';
import type { TrackedRun } from '../runs/tracked-run';

/** Without its folder, a run is busy only for as long as the scheduler has its jobs. */
export function isBusy(tracked: TrackedRun, cluster: Cluster | undefined): boolean {
  if (!tracked.run.stall || !cluster) return tracked.driver.isActive;
  const arrays = new Set(Array.from(tracked.live.values(), (attempt) => tracked.arrayOf(attempt)));
  return [...arrays].some(({ name }) => cluster.board.matching(name, 0).some(isInQueue));
}
