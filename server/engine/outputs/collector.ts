/** One run's outputs, in a loop of its own: it fetches them, and on `collect` merges them and perhaps removes the chunks. */
import { badInput, FolderReplaced, messageOf } from '../../model/errors';
import type { Collection, CollectionView, CollectRequest, Gap, PreviewView } from '../../model/run/collection';
import type { RunEvent } from '../../model/run/events';
import type { SliceChoice } from '../../model/run/slices';
import { Loop, type Mutex, untilWoken } from '../../system/timing';
import type { Clusters } from '../clusters/registry';
import type { Environment } from '../environment';
import { changing } from '../runs/change';
import type { Runs } from '../runs/registry';
import type { TrackedRun } from '../runs/tracked-run';
import { standsAfterRemoval } from './after-removal';
import { moveEarlierChunks } from './earlier-versions';
import { Fetcher } from './fetcher';
import { deletedChunks, mergeAll, spoiltChunks } from './merging';
import { unfinishedAfter } from './needed';
import { previewOf } from './preview';
import type { ResultFiles } from './result-files';
import type { Safeguard } from './safeguard';

const afterErrorMs = 5000;

interface CollectorParts extends Pick<Environment, 'home' | 'clock' | 'disk'> {
  clusters: Clusters;
  runs: Runs;
  files: ResultFiles;
  safeguard: Safeguard;
  /** Shared by all runs, since each merge or preview takes a thread and its memory. */
  merges: Mutex;
  previews: Mutex;
}

const diskIsFull =
  'The disk is full, so no result was written. The chunks are all still there. Free some space, or give --out a folder on another disk.';

const reasonFor = (gaps: readonly Gap[]) =>
  gaps.length > 0 && gaps.every(({ remedy }) => remedy === 'change')
    ? 'the chunks cannot be merged as they are. Running them again unchanged would not help'
    : 'chunks are missing or faulty';

export class Collector {
  private readonly loop: Loop;
  private readonly fetcher: Fetcher;
  private readonly stopping = new AbortController();
  private merging: { share: number } | null = null;
  /** A merge waits until the run's files have been read again since its request. This is the last such request. */
  private refreshedFor: CollectRequest | null = null;
  private hasStepped = false;
  private seen = { unfetched: 0, isDue: false };

  constructor(
    private readonly tracked: TrackedRun,
    private readonly parts: CollectorParts,
  ) {
    this.fetcher = new Fetcher(tracked, parts);
    this.loop = new Loop(
      parts.clock,
      () => this.step(),
      (error) => {
        tracked.setTrouble('fetch', messageOf(error));
        return afterErrorMs;
      },
    );
  }

  get isMerging(): boolean {
    return this.merging !== null;
  }

  get isUnderWay(): boolean {
    return this.tracked.run.collection.request !== null || this.isMerging;
  }

  start(): void {
    this.loop.start();
  }

  stop(): Promise<void> {
    this.stopping.abort();
    return this.loop.stop();
  }

  /** It is called at every change of the run, and wakes only for one that gives it more to do. */
  noteChange(): void {
    const now = { unfetched: this.tracked.run.tally.unfetched, isDue: this.due !== null };
    const hasMore = now.unfetched > this.seen.unfetched || (now.isDue && !this.seen.isDue);
    this.seen = now;
    if (hasMore) this.loop.wake();
  }

  /** Stores the request in place of an earlier one. If that waits for the run's end, a partial merge only goes ahead of it. */
  async request(request: CollectRequest): Promise<void> {
    const { tracked } = this;
    const mayGetSome = tracked.driver.traits.namesOutputsLate && tracked.counts.done === 0;
    if (tracked.run.spec.outputs.length === 0 && !mayGetSome) {
      throw badInput(
        `${tracked.run.spec.name} has no outputs to fetch. Name them in a run file. Example: outputs: {tos: {file: tos.rds}}`,
      );
    }
    if (request.partial && request.remove)
      throw badInput('--remove deletes chunks only after a whole merge, so it cannot go with --partial.');
    // Its tool may have run it again since, and the results are then no longer the run's.
    if (tracked.run.collection.removed) await tracked.driver.refresh();
    if (tracked.run.collection.removed && (await standsAfterRemoval(tracked, this.parts, request))) return;
    if (request.wait === false && !request.partial && this.waitsFor(request)) return;
    this.parts.clusters.find(tracked.run.cluster).host.allowRetry();
    const { collection } = tracked.run;
    const waiting = [collection.request, collection.next].find((one) => one && one.wait !== false) ?? undefined;
    const next = request.wait === false && request.partial ? waiting : undefined;
    this.store({ request, next, message: null, gaps: [], removed: false });
    this.loop.wake();
  }

  /** Gives whether there was a request. A merge that is under way runs to its end, and is then dropped. */
  cancel(): boolean {
    const hadRequest = this.tracked.run.collection.request !== null;
    if (hadRequest)
      this.store({ request: null, next: undefined, message: 'Collecting was cancelled.' }, [
        { type: 'collect-cancelled' },
      ]);
    return hadRequest;
  }

  /** Null when nothing is asked of it. */
  get activity(): Pick<CollectionView, 'state' | 'progress' | 'message'> | null {
    const { tracked } = this;
    const { fetched, unfetched } = tracked.run.tally;
    if (!tracked.run.collection.request) return null;
    if (this.merging) return { message: null, state: 'merging', progress: this.merging.share };
    const message = tracked.troubles.fetch ?? tracked.troubles.queue ?? null;
    if (!this.due) return { message, state: 'waiting', progress: tracked.counts.done / tracked.cells.length };
    return { message, state: 'fetching', progress: fetched / (fetched + unfetched) || 0 };
  }

  preview(name: string, choice: SliceChoice): Promise<PreviewView> {
    return previewOf(this.tracked, this.parts, { name, choice, signal: this.stopping.signal });
  }

  /** Whether the request must wait: the run goes on, or its merge on the cluster, or a later step that may need what the request would delete. */
  private waitsFor({ remove }: CollectRequest): boolean {
    const { tracked } = this;
    const { runs } = this.parts;
    if (runs.get(tracked.run.id) !== tracked) return true;
    const awaited = [...runs.wholeOf(tracked).withMerges([tracked]), ...(remove ? unfinishedAfter(runs, tracked) : [])];
    return awaited.some(({ driver, state }) => driver.isActive && state === 'running');
  }

  /** The request, unless it waits for the run. */
  private get due(): CollectRequest | null {
    const { request } = this.tracked.run.collection;
    return request && (request.wait === false || !this.waitsFor(request)) ? request : null;
  }

  private store(change: Partial<Collection>, events: RunEvent[] = []): void {
    this.tracked.commit({ run: { collection: { ...this.tracked.run.collection, ...change } }, events });
  }

  /** The change that ends a request. One that waited for it then has its turn. */
  private ending(request: CollectRequest): Partial<Collection> {
    const { request: present, next } = this.tracked.run.collection;
    return present === request ? { request: next ?? null, next: undefined } : {};
  }

  private fail(request: CollectRequest, message: string): void {
    if (this.stopping.signal.aborted || this.tracked.run.collection.request !== request) return;
    this.store({ ...this.ending(request), message });
  }

  private async step(): Promise<number> {
    const { tracked, parts } = this;
    if (!this.hasStepped) await moveEarlierChunks(tracked, parts.home, parts.safeguard);
    this.hasStepped = true;
    const { request } = tracked.run.collection;
    if (request && request !== this.refreshedFor) return this.refresh(request);
    if (tracked.isBehind) await this.fetcher.pass(() => parts.clusters.find(tracked.run.cluster));
    const { due } = this;
    if (due && due !== this.refreshedFor) return 0;
    if (due && tracked.troubles.disk) {
      this.fail(due, tracked.troubles.disk);
      return 0;
    }
    if (due && !tracked.isBehind) {
      await this.collect(due).catch((error: unknown) => {
        this.fail(due, /ENOSPC|No space left/.test(messageOf(error)) ? diskIsFull : messageOf(error));
      });
      if (tracked.run.collection.request) return 0;
    }
    return tracked.isBehind ? (parts.clusters.get(tracked.run.cluster)?.config.filePollMs ?? afterErrorMs) : untilWoken;
  }

  /** A look that fails is made again, as a transfer is. */
  private async refresh(request: CollectRequest): Promise<number> {
    try {
      await this.tracked.driver.refresh();
      this.tracked.setTrouble('fetch', null);
      this.refreshedFor = request;
    } catch (error) {
      if (!(error instanceof FolderReplaced)) throw error;
      this.fail(request, error.message);
    }
    return 0;
  }

  private async collect(request: CollectRequest): Promise<void> {
    const { tracked, parts } = this;
    try {
      // After a crash, only the deletion may be left.
      const isWhole = tracked.run.collection.removed || (await parts.merges.run(() => this.merge(request)));
      if (!isWhole) return;
      if (request.remove) await parts.safeguard.deleteChunks([tracked], 'outputs');
      if (tracked.run.collection.request === request) this.store(this.ending(request));
    } finally {
      this.merging = null;
    }
  }

  /** Has the chunks whose copies are spoilt fetched again. Gives the rest, or null if there is something to fetch. */
  private async soundChunks({ remove }: CollectRequest) {
    const { tracked, parts } = this;
    const { revision } = tracked;
    const results = tracked.store.attempts.results();
    const spoilt = await spoiltChunks(tracked, parts, results, remove === true);
    if (tracked.revision !== revision) return null;
    const deleted = deletedChunks(tracked);
    const toFetch = [...spoilt].flatMap((chunk) => (deleted.has(chunk) ? [] : (tracked.lastOf(chunk) ?? [])));
    if (toFetch.length === 0) return results.filter(({ chunk }) => !spoilt.has(chunk));
    tracked.commit({ attempts: toFetch.map((last) => changing(last, (present) => ({ ...present, fetched: false }))) });
    return null;
  }

  /** Gives whether it stored results that have every chunk. The request then stands until the caller ends it. */
  private async merge(request: CollectRequest): Promise<boolean> {
    const { tracked, parts } = this;
    if (this.due !== request || tracked.isBehind || this.stopping.signal.aborted) return false;
    const { revision } = tracked;
    const results = await this.soundChunks(request);
    if (!results) return false;

    const progress = (share: number) => {
      this.merging = { share };
      tracked.announce();
    };
    // A partial merge that does not wait makes no claim to be current, so the run may change meanwhile.
    const isStillWanted = () =>
      this.due === request && (tracked.revision === revision || (request.wait === false && request.partial === true));
    const merged = await mergeAll(tracked, parts, {
      request,
      results,
      progress,
      signal: this.stopping.signal,
      isStillWanted,
    });
    if (!merged) return false;

    // The files are in place, so they are recorded whatever has happened meanwhile.
    const { placed, gaps, isComplete, seconds } = merged;
    const { collection, spent } = tracked.run;
    const isOutdated = tracked.revision !== revision;
    const isWhole = gaps.length === 0 && isComplete && !isOutdated;
    const isOver = !isWhole && (!isOutdated || request.wait === false);
    const earlier = isComplete ? [] : collection.results.filter(({ name }) => !placed.some((one) => one.name === name));
    const none = `${placed.length > 0 ? 'Not every result' : 'No result'} was written, because ${reasonFor(gaps)}.`;
    tracked.commit({
      run: {
        collection: {
          ...collection,
          ...(isOver && this.ending(request)),
          results: [...placed.map((result) => ({ ...result, isOutdated })), ...earlier],
          gaps,
          message: isComplete ? null : none,
          mergedAt: isWhole ? parts.clock.now() : placed.length === 0 ? collection.mergedAt : null,
        },
        spent: placed.length > 0 ? { ...spent, merge: seconds } : spent,
      },
      events: placed.length > 0 ? [{ type: 'collected', paths: placed.map(({ path }) => path), isWhole }] : [],
    });
    return isWhole && this.due === request;
  }
}
