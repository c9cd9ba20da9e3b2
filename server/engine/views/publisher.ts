import { EventEmitter } from 'node:events';
import { isDeepStrictEqual } from 'node:util';
import type { ClusterView } from '../../model/api/cluster-views';
import type { Announcement, GridChange } from '../../model/api/messages';
import type { GridView, RunView } from '../../model/api/views';
import type { Axis } from '../../model/run/axes';
import { snapshotOfAxes } from '../../model/run/naming';
import { wholeIdOf } from '../../model/steps/names';
import type { EventStore } from '../../store/events';
import type { Clusters } from '../clusters/registry';
import type { Environment } from '../environment';
import type { Runs } from '../runs/registry';
import type { TrackedRun } from '../runs/tracked-run';
import { announcementsOf } from './events';
import { wholeView } from './whole';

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
  /** As the pages last had them. */
  private readonly axes = new WeakMap<TrackedRun, readonly Axis[]>();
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
      if (!tracked.run.spec.step?.after.length) this.emit('removed', wholeIdOf(tracked.run));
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
    if (!this.axes.has(tracked)) this.axes.set(tracked, tracked.run.spec.axes);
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
      const { axes } = tracked.run.spec;
      const hasGrown = !isDeepStrictEqual(this.axes.get(tracked) ?? axes, axes);
      this.axes.set(tracked, axes);
      if (changed.size > 0 || hasGrown) {
        // Skipping a number makes the pages ask for a snapshot.
        const tooMany = changed.size > maxChanges || hasGrown;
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
    }
    const wholes = new Set(
      this.listenerCount('run') > 0 ? [...this.changed.keys()].map((one) => this.runs.wholeOf(one)) : [],
    );
    for (const whole of wholes) this.emit('run', wholeView(whole, this.here.home));
    this.changed.clear();
    if (this.clustersHaveChanged) this.emit('clusters', this.clusters.views());
    this.clustersHaveChanged = false;
  }
}
