import { EventEmitter } from 'node:events';
import type { ClusterView } from '../../model/api/cluster-views';
import type { Announcement, GridChange } from '../../model/api/messages';
import type { GridView, RunView } from '../../model/api/views';
import { snapshotOfAxes } from '../../model/run/naming';
import type { EventStore } from '../../store/events';
import type { Clusters } from '../clusters/registry';
import type { Environment } from '../environment';
import type { Runs } from '../runs/registry';
import type { TrackedRun } from '../runs/tracked-run';
import { announcementsOf } from './events';
import { runView } from './run';

const gatherMs = 100;
// Past this, a new snapshot is smaller than the list of changes.
const maxChanges = 20_000;

/** Gathers changes for a moment, and numbers them. */
export class Publisher extends EventEmitter<{
  run: [RunView];
  grid: [GridChange];
  clusters: [ClusterView[]];
  jobs: [];
  announcement: [Announcement];
  removed: [run: string];
}> {
  private readonly changed = new Map<TrackedRun, Set<number>>();
  private readonly sequences = new WeakMap<TrackedRun, number>();
  private readonly sizes = new WeakMap<TrackedRun, number>();
  private clustersHaveChanged = false;
  private cancelFlush: (() => void) | null = null;

  constructor(
    private readonly runs: Runs,
    private readonly clusters: Clusters,
    private readonly events: EventStore,
    private readonly here: Pick<Environment, 'home' | 'clock'>,
  ) {
    super();
    runs.on('changed', (tracked, chunks, stored) => {
      const changed = this.changed.get(tracked) ?? new Set();
      for (const chunk of chunks) if (changed.size <= maxChanges) changed.add(chunk);
      this.changed.set(tracked, changed);
      this.flushSoon();
      for (const announcement of announcementsOf(tracked, stored)) this.emit('announcement', announcement);
    });
    runs.on('removed', (tracked) => {
      this.changed.delete(tracked);
      this.emit('removed', tracked.run.id);
    });
    clusters.on('changed', () => {
      this.clustersHaveChanged = true;
      this.flushSoon();
    });
    clusters.on('jobs', () => this.emit('jobs'));
  }

  /** For a page that has been away. */
  announcementsOfLast(ms: number): Announcement[] {
    return this.events.ofLast(ms).flatMap((stored) => {
      const tracked = this.runs.get(stored.run);
      return tracked ? announcementsOf(tracked, [stored]) : [];
    });
  }

  /** It may already hold changes that come again with the next number; applying them twice does no harm. */
  snapshot(tracked: TrackedRun): GridView {
    if (!this.sizes.has(tracked)) this.sizes.set(tracked, tracked.cells.length);
    const cells = Buffer.from(tracked.cells).toString('base64');
    return { sequence: this.sequences.get(tracked) ?? 0, ...snapshotOfAxes(tracked.run.spec.axes), cells };
  }

  close(): void {
    this.cancelFlush?.();
  }

  private flushSoon(): void {
    this.cancelFlush ??= this.here.clock.after(gatherMs, () => this.flush());
  }

  private flush(): void {
    this.cancelFlush = null;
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
      if (this.listenerCount('run') > 0) this.emit('run', runView(tracked, this.here.home));
    }
    this.changed.clear();
    if (this.clustersHaveChanged) this.emit('clusters', this.clusters.views());
    this.clustersHaveChanged = false;
  }
}
