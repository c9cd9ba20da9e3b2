/** Adopts the user's own runs as they appear in the folders that clusters `watch`. */
import { messageOf } from '../../model/errors';
import { discover } from '../../sources/discover';
import type { Store } from '../../store/store';
import { systemClock } from '../../system/clock';
import { Loop } from '../../system/timing';
import { adoptFolder } from './adopt-folder';
import type { Cluster } from '../clusters/cluster';
import type { Engine } from '../engine';

export function watchFolders(engine: Engine, store: Store): Loop {
  const lookedAt = new WeakMap<Cluster, number>();

  async function search(cluster: Cluster, path: string): Promise<void> {
    for (const found of (await discover(cluster.host, path))?.runs ?? []) {
      // Adopting a native run would take it from the chunkwatch that runs it. A run that was removed stays away.
      if (found.isForeign || found.source === 'native' || store.wasAdopted(cluster.config.name, found.folder)) continue;
      // A folder that is still being written is tried again next time.
      const tracked = await adoptFolder(engine, { cluster, isHere: false }, found).catch(() => null);
      if (tracked) store.noteAdopted(cluster.config.name, found.folder);
    }
  }

  async function step(): Promise<number> {
    for (const cluster of engine.allClusters()) {
      if (Date.now() - (lookedAt.get(cluster) ?? 0) < cluster.config.pollMs) continue;
      lookedAt.set(cluster, Date.now());
      // A cluster that is down says so on its own card.
      for (const path of cluster.config.watch) await search(cluster, path).catch(() => {});
    }
    return 1000;
  }
  return new Loop(
    systemClock,
    step,
    (error) => (console.error(`Watching folders: ${messageOf(error)}`), 60_000),
  ).start();
}
