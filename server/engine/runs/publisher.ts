import { EventEmitter } from 'node:events';
import type { GridChange } from '../../model/api/messages';
import type { ClusterView } from '../../model/api/cluster-views';
import type { GridView, RunView } from '../../model/api/views';
import type { Home } from '../../system/paths';
import type { TrackedRun } from './tracked-run';
import { runView } from '../views/run';

const gatherMs = 100;
// Past this, a new snapshot is smaller than the list of changes.
const maxChanges = 20_000;

/** Gathers changes for a moment, and numbers them. */
export class Publisher extends EventEmitter<{
  run: [RunView];
  grid: [GridChange];
  clusters: [ClusterView[]];
  jobs: [];
  removed: [run: string];
}> {
  private readonly changed = new Map<TrackedRun, Set<number>>();
  private readonly sequences = new WeakMap<TrackedRun, number>();
  private readonly sizes = new WeakMap<TrackedRun, number>();
  private readonly removed = new WeakSet<TrackedRun>();
  private clustersHaveChanged = false;
  private timer: NodeJS.Timeout | undefined;

  constructor(
    private readonly home: Home,
    private readonly clusters: () => ClusterView[],
  ) {
    super();
  }

  runChanged(tracked: TrackedRun, chunks: Iterable<number>): void {
    if (this.removed.has(tracked)) return;
    const changed = this.changed.get(tracked) ?? new Set();
    for (const chunk of chunks) if (changed.size <= maxChanges) changed.add(chunk);
    this.changed.set(tracked, changed);
    this.timer ??= setTimeout(() => this.flush(), gatherMs);
  }

  runRemoved(tracked: TrackedRun): void {
    this.removed.add(tracked);
    this.changed.delete(tracked);
    this.emit('removed', tracked.run.id);
  }

  clustersChanged(): void {
    this.clustersHaveChanged = true;
    this.timer ??= setTimeout(() => this.flush(), gatherMs);
  }

  /** It may already hold changes that come again with the next number; applying them twice does no harm. */
  snapshot(tracked: TrackedRun): GridView {
    if (!this.sizes.has(tracked)) this.sizes.set(tracked, tracked.cells.length);
    // A table's further columns may be megabytes, and the grid does not show them.
    const axes = tracked.run.spec.axes.map((axis) => (axis.kind === 'joined' ? axis.members[0] : axis));
    const cells = Buffer.from(tracked.cells).toString('base64');
    return { sequence: this.sequences.get(tracked) ?? 0, axes, cells };
  }

  close(): void {
    clearTimeout(this.timer);
  }

  private flush(): void {
    this.timer = undefined;
    for (const [tracked, changed] of this.changed) {
      if (changed.size > 0) {
        // Skipping a number makes the pages ask for a snapshot.
        const hasGrown = (this.sizes.get(tracked) ?? tracked.cells.length) !== tracked.cells.length;
        const tooMany = changed.size > maxChanges || hasGrown;
        this.sizes.set(tracked, tracked.cells.length);
        const sequence = (this.sequences.get(tracked) ?? 0) + (tooMany ? 2 : 1);
        const chunks = tooMany ? [] : [...changed];
        this.sequences.set(tracked, sequence);
        this.emit('grid', {
          run: tracked.run.id,
          sequence,
          chunks,
          cells: chunks.map((chunk) => tracked.cellOf(chunk)),
        });
      }
      this.emit('run', runView(tracked, this.home));
    }
    this.changed.clear();
    if (this.clustersHaveChanged) this.emit('clusters', this.clusters());
    this.clustersHaveChanged = false;
  }
}
