/** Adopts the user's own runs as they appear in the folders that clusters `watch`. */
import { messageOf } from '../../model/errors';
import { discover } from '../../sources/discover';
import { native } from '../../sources/native';
import type { Store } from '../../store/store';
import type { Clock } from '../../system/clock';
import { Loop, untilWoken } from '../../system/timing';
import type { Cluster } from '../clusters/cluster';
import type { Clusters } from '../clusters/registry';
import type { Adoptions } from './adoptions';

export function watchFolders(adoptions: Adoptions, clusters: Clusters, store: Store, clock: Clock): Loop {
  const dueAt = new WeakMap<Cluster, number>();
  const watching = () => clusters.all().filter(({ config }) => config.watch.length > 0);

  async function search(cluster: Cluster, path: string): Promise<void> {
    for (const found of (await discover(cluster.host, path))?.runs ?? []) {
      // Adopting a native run would take it from the chunkwatch that runs it. A run that was removed stays away.
      if (found.isForeign || found.kind === native || store.wasAdopted(cluster.config.name, found.folder)) continue;
      // A folder that is still being written is tried again next time.
      const tracked = await adoptions.adoptFolder({ cluster, isHere: false }, found).catch(() => null);
      if (tracked) store.noteAdopted(cluster.config.name, found.folder);
    }
  }

  async function step(): Promise<number> {
    for (const cluster of watching()) {
      if (clock.steady() < (dueAt.get(cluster) ?? 0)) continue;
      dueAt.set(cluster, clock.steady() + cluster.config.pollMs);
      // A cluster that is down says so on its own card.
      for (const path of cluster.config.watch) await search(cluster, path).catch(() => {});
    }
    return Math.min(untilWoken, ...watching().map((cluster) => (dueAt.get(cluster) ?? 0) - clock.steady()));
  }

  const loop = new Loop(clock, step, (error) => {
    console.error(`Watching folders: ${messageOf(error)}`);
    return 60_000;
  });
  clusters.on('changed', () => loop.wake());
  return loop;
}
