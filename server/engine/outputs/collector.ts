/** One run's outputs, in a loop of its own: it fetches them, and on `collect` merges them and perhaps removes the chunks. */
import { dirname } from 'node:path';
import { badInput, FolderReplaced, messageOf, UserError } from '../../model/errors';
import type { Collection, CollectionView, CollectRequest, PreviewView } from '../../model/run/collection';
import type { RunEvent } from '../../model/run/events';
import { Loop, type Mutex, untilWoken } from '../../system/timing';
import type { Clusters } from '../clusters/registry';
import type { Environment } from '../environment';
import { changing } from '../runs/change';
import type { TrackedRun } from '../runs/tracked-run';
import { deleteChunks } from './deletion';
import { Fetcher } from './fetcher';
import { fetchedOutputs, mergeAll, mergeJob, spoiltChunks } from './merging';

const afterErrorMs = 5000;

export interface CollectorParts extends Pick<Environment, 'home' | 'clock' | 'disk'> {
  clusters: Clusters;
  /** Shared by all runs, since each merge or preview takes a thread and its memory. */
  merges: Mutex;
  previews: Mutex;
}

const diskIsFull =
  'The disk is full, so no result was written. The chunks are all still there. Free some space, or give --out a folder on another disk.';

export class Collector {
  private readonly loop: Loop;
  private readonly fetcher: Fetcher;
  private readonly stopping = new AbortController();
  private merging: { share: number } | null = null;
  /** The request for which the run has been looked at. */
  private refreshedFor: CollectRequest | null = null;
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

  /** Stores the intent. A second request replaces the first. */
  async request(request: CollectRequest): Promise<void> {
    const { tracked } = this;
    const mayGetSome = tracked.driver.traits.namesOutputsLate && tracked.counts.done === 0;
    if (fetchedOutputs(tracked).length === 0 && !mayGetSome) {
      throw badInput(
        `${tracked.run.spec.name} has no outputs to fetch. Name them in a run file. Example: outputs: {tos: {file: tos.rds}}`,
      );
    }
    if (request.partial && request.remove)
      throw badInput('--remove deletes chunks only after a whole merge, so it cannot go with --partial.');
    // Its tool may have run it again since, and the results are then no longer the run's.
    if (tracked.run.collection.removed) await tracked.driver.refresh();
    if (tracked.run.collection.removed) return this.checkResults(request);
    if (request.wait === false && !request.partial && this.isGoing) return;
    this.parts.clusters.find(tracked.run.cluster).host.allowRetry();
    this.store({ request, message: null, gaps: [] });
    this.loop.wake();
  }

  /** Gives whether there was a request. A merge that is under way runs to its end, and is not taken for the result. */
  cancel(): boolean {
    const hadRequest = this.tracked.run.collection.request !== null;
    if (hadRequest)
      this.store({ request: null, message: 'Collecting was cancelled.' }, [{ type: 'collect-cancelled' }]);
    return hadRequest;
  }

  get view(): CollectionView {
    const { tracked } = this;
    const { request, results, gaps, removed, message: failure } = tracked.run.collection;
    const { fetched, unfetched } = tracked.run.tally;
    const view = { results, gaps, removed, outputs: fetchedOutputs(tracked).map(({ name }) => name), progress: null };
    if (!request)
      return { ...view, message: failure, state: failure ? 'failed' : results.length > 0 ? 'merged' : 'idle' };
    if (this.merging) return { ...view, message: null, state: 'merging', progress: this.merging.share };
    const message = tracked.troubles.fetch ?? tracked.troubles.queue ?? null;
    if (!this.due) return { ...view, message, state: 'waiting', progress: tracked.counts.done / tracked.cells.length };
    return { ...view, message, state: 'fetching', progress: fetched / (fetched + unfetched) || 0 };
  }

  preview(name: string): Promise<PreviewView> {
    const { tracked } = this;
    const { home, disk, previews } = this.parts;
    const output = fetchedOutputs(tracked).find((one) => one.name === name);
    if (!output && tracked.run.collection.results.some((one) => one.name === name))
      return Promise.resolve({ kind: 'none', why: "It sums up the whole run, as the run's own tool would." });
    if (!output) throw new UserError('not-found', `This run fetches no output "${name}".`);
    if (tracked.run.collection.removed)
      return Promise.resolve({ kind: 'none', why: 'Its chunks were removed after the merge.' });
    const job = () => mergeJob(tracked, home, output, { partial: true }, tracked.store.attempts.results());
    return previews.run(() =>
      disk.preview(job(), this.stopping.signal).catch((error: unknown) => ({ kind: 'none', why: messageOf(error) })),
    );
  }

  private get isGoing(): boolean {
    return this.tracked.driver.isActive && this.tracked.state === 'running';
  }

  /** The request, unless it waits for the run. */
  private get due(): CollectRequest | null {
    const { request } = this.tracked.run.collection;
    return request && (request.wait === false || !this.isGoing) ? request : null;
  }

  private checkResults({ out }: CollectRequest): void {
    const { id, collection } = this.tracked.run;
    const folder = dirname(collection.results[0]?.path ?? '');
    const areThere = collection.results.every(({ path, bytes }) => this.parts.disk.sizeOf(path) === bytes);
    if (areThere && (out ?? folder) === folder) return;
    throw badInput(
      `Its chunks were removed after they were merged into ${folder}. To make them again: chunkwatch resume ${id} --redo`,
    );
  }

  private store(change: Partial<Collection>, events: RunEvent[] = []): void {
    this.tracked.commit({ run: { collection: { ...this.tracked.run.collection, ...change } }, events });
  }

  private fail(request: CollectRequest, message: string): void {
    if (this.stopping.signal.aborted) return;
    // Once the chunks are being deleted, the request is over, and a failure must still show.
    if ((this.tracked.run.collection.request ?? request) === request) this.store({ request: null, message });
  }

  private async step(): Promise<number> {
    const { tracked, parts } = this;
    const { request } = tracked.run.collection;
    if (request && request !== this.refreshedFor) return this.refresh(request);
    if (tracked.isBehind) await this.fetcher.pass(() => parts.clusters.find(tracked.run.cluster));
    const { due } = this;
    if (due && due !== this.refreshedFor) return 0;
    if (due && tracked.troubles.disk) this.fail(due, tracked.troubles.disk);
    else if (due && !tracked.isBehind) {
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
    const isWhole = await parts.merges.run(() => this.merge(request)).finally(() => (this.merging = null));
    if (isWhole && request.remove) await deleteChunks(tracked, 'outputs', parts);
  }

  /** Gives whether it stored a result that has every chunk. */
  private async merge(request: CollectRequest): Promise<boolean> {
    const { tracked, parts } = this;
    if (this.due !== request || tracked.isBehind || this.stopping.signal.aborted) return false;
    const results = tracked.store.attempts.results();
    const spoilt = spoiltChunks(tracked, parts, results).flatMap((chunk) => tracked.lastOf(chunk) ?? []);
    if (spoilt.length > 0) {
      tracked.commit({ attempts: spoilt.map((last) => changing(last, (present) => ({ ...present, fetched: false }))) });
      return false;
    }

    const { revision } = tracked;
    const progress = (share: number) => {
      this.merging = { share };
      tracked.announce();
    };
    const { merged, gaps, isComplete, seconds } = await mergeAll(tracked, parts, {
      request,
      results,
      progress,
      signal: this.stopping.signal,
    });
    if (this.due !== request) return false;
    const isWhole = gaps.length === 0 && isComplete;
    const none = `${merged.length > 0 ? 'Not every result' : 'No result'} was written, because chunks are missing or faulty.`;
    const stored = tracked.commit({
      // A result with gaps that was asked for at once claims nothing, so the run may move on under it.
      revision: isWhole || request.wait !== false ? revision : undefined,
      run: {
        collection: {
          request: isWhole && request.remove ? request : null,
          results: merged,
          gaps,
          message: isComplete ? null : none,
          removed: false,
          mergedAt: isWhole ? parts.clock.now() : null,
        },
        spent: merged.length > 0 ? { ...tracked.run.spent, merge: seconds } : tracked.run.spent,
      },
      events: merged.length > 0 ? [{ type: 'collected', paths: merged.map(({ path }) => path), isWhole }] : [],
    });
    return isWhole && stored !== null;
  }
}
