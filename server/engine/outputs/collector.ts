/** Carries out `collect`: waits for the run, has every output fetched, merges, and then perhaps removes the chunks. */
import { statSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import type { MergeJob } from '../../collect/job';
import { inThread } from '../../collect/thread';
import { writeWhole } from '../../collect/write-whole';
import type { Collection, CollectionView, CollectRequest, Gap, PreviewView, Result } from '../../model/run/collection';
import { gapsOf } from '../../model/run/gaps';
import { badInput, messageOf, UserError } from '../../model/errors';
import type { Output } from '../../model/run/run';
import { causeNames, causeOfCell, stateOfCell, toCell } from '../../model/attempt/states';
import { systemClock } from '../../system/clock';
import { Loop, Mutex } from '../../system/timing';
import { byUser } from '../runs/actions';
import type { Engine } from '../engine';
import { localPath } from './fetcher';
import { removeChunks } from '../runs/removal';
import type { TrackedRun } from '../runs/tracked-run';

const fetchedOutputs = ({ run }: TrackedRun) => run.spec.outputs.filter(({ keep }) => keep === null);
const sizeOf = (path: string) => statSync(path, { throwIfNoEntry: false })?.size;

function unfinishedChunks({ cells }: TrackedRun): Gap[] {
  const reasons: [number, string][] = [];
  cells.forEach((cell, i) => {
    const cause = causeOfCell(cell);
    if (cell !== toCell('done'))
      reasons.push([i + 1, cause ? `has failed: ${causeNames[cause]}` : `is ${stateOfCell(cell)}`]);
  });
  return gapsOf(null, reasons);
}

/** The further result that an adopted run's tool would give. */
async function summaryOf(
  { source, run, cells, store }: TrackedRun,
  merged: readonly Result[],
  seconds: number,
): Promise<Result[]> {
  if (source.kind === 'launcher' || !source.summarise || !merged[0]) return [];
  const attempts = Array.from(cells, (_, i) => store.attempts.ofChunk(i + 1).at(-1));
  const { name, extension, parts } = source.summarise(
    { ...run, spent: { ...run.spent, merge: seconds } },
    merged,
    attempts,
  );
  const path = await writeWhole(join(dirname(merged[0].path), name + extension), (part) => writeFile(part, parts));
  return [{ name, path, bytes: statSync(path).size, shape: null, note: null }];
}

export class Collector {
  private readonly loop: Loop;
  private readonly stopping = new AbortController();
  private readonly previews = new Mutex();
  private merging: { tracked: TrackedRun; share: number } | null = null;

  constructor(private readonly engine: Engine) {
    this.loop = new Loop(
      systemClock,
      () => this.step(),
      (error) => (console.error('Collecting:', error), 5000),
    ).start();
    engine.publisher.on(
      'run',
      ({ id }) => engine.runs().some(({ run }) => run.id === id && run.collection.request) && this.loop.wake(),
    );
  }

  /** Stores the intent. A second request for a run replaces the first. */
  request(tracked: TrackedRun, request: CollectRequest): void {
    const { collection, spec, cluster } = tracked.run;
    const mayGetSome =
      tracked.source.kind === 'follower' && tracked.source.namesOutputsLate && tracked.counts.done === 0;
    if (fetchedOutputs(tracked).length === 0 && !mayGetSome) {
      throw badInput(
        `${spec.name} has no outputs to fetch. Name them in a run file. Example: outputs: {tos: {file: tos.rds}}`,
      );
    }
    if (request.partial && request.remove)
      throw badInput('--remove deletes chunks only after a whole merge, so it cannot go with --partial.');
    if (collection.removed) {
      const folder = dirname(collection.results[0]?.path ?? '');
      const isThere = collection.results.every(({ path, bytes }) =>
        bytes === null ? sizeOf(path) !== undefined : sizeOf(path) === bytes,
      );
      if (isThere && (request.out ?? folder) === folder) return;
      throw badInput(
        `Its chunks were removed after they were merged into ${folder}. To make them again: chunkwatch resume ${tracked.run.id} --redo`,
      );
    }
    if (request.wait === false && !request.partial && tracked.isActive && tracked.state === 'running') return;
    this.store(tracked, { request, message: null, gaps: [] });
    this.engine.cluster(cluster).fetchNow();
    this.loop.wake();
  }

  view(tracked: TrackedRun): CollectionView {
    const { request, results, gaps, removed, message: failure } = tracked.run.collection;
    const { fetched, unfetched } = tracked.run.tally;
    const view = { results, gaps, removed, outputs: fetchedOutputs(tracked).map(({ name }) => name), progress: null };
    if (!request)
      return { ...view, message: failure, state: failure ? 'failed' : results.length > 0 ? 'merged' : 'idle' };
    if (this.merging?.tracked === tracked)
      return { ...view, message: null, state: 'merging', progress: this.merging.share };
    const message = tracked.troubles.fetch ?? tracked.troubles.queue ?? null;
    if (this.mustWait(tracked, request))
      return { ...view, message, state: 'waiting', progress: tracked.counts.done / tracked.cells.length };
    return { ...view, message, state: 'fetching', progress: fetched / (fetched + unfetched) || 0 };
  }

  preview(tracked: TrackedRun, name: string): Promise<PreviewView> {
    const output = fetchedOutputs(tracked).find((one) => one.name === name);
    if (!output && tracked.run.collection.results.some((one) => one.name === name))
      return Promise.resolve({ kind: 'none', why: "It sums up the whole run, as the run's own tool would." });
    if (!output) throw new UserError('not-found', `This run fetches no output "${name}".`);
    if (tracked.run.collection.removed)
      return Promise.resolve({ kind: 'none', why: 'Its chunks were removed after the merge.' });
    const job = () => this.jobFor(tracked, output, { partial: true }, tracked.store.attempts.results());
    return this.previews.run(() =>
      inThread('preview', job(), undefined, this.stopping.signal).catch((error: unknown) => ({
        kind: 'none',
        why: messageOf(error),
      })),
    );
  }

  isMerging(tracked: TrackedRun): boolean {
    return this.merging?.tracked === tracked;
  }

  stop(): Promise<void> {
    this.stopping.abort();
    return this.loop.stop();
  }

  private store(tracked: TrackedRun, change: Partial<Collection>): void {
    tracked.commit({ run: { collection: { ...tracked.run.collection, ...change } } });
  }

  private mustWait(tracked: TrackedRun, { wait }: CollectRequest): boolean {
    return wait !== false && tracked.isActive && tracked.state === 'running';
  }

  private async step(): Promise<number> {
    for (const tracked of this.engine.runs().reverse()) {
      const { request } = tracked.run.collection;
      if (!request || this.mustWait(tracked, request) || this.stopping.signal.aborted) continue;
      try {
        if (tracked.troubles.disk) throw new Error(tracked.troubles.disk);
        if (!tracked.isBehind) await this.collect(tracked, request);
      } catch (error) {
        const message = /ENOSPC|No space left/.test(messageOf(error))
          ? 'The disk is full, so no result was written. The chunks are all still there. Free some space, or give --out a folder on another disk.'
          : messageOf(error);
        if (!this.stopping.signal.aborted) this.store(tracked, { request: null, message });
      } finally {
        this.merging = null;
      }
    }
    return Infinity;
  }

  private jobFor(
    tracked: TrackedRun,
    output: Output,
    { out, partial }: CollectRequest,
    results: ReturnType<TrackedRun['store']['attempts']['results']>,
  ): MergeJob {
    const { home } = this.engine;
    const files = Array<string | null>(tracked.cells.length).fill(null);
    for (const { chunk, outputs, fetched } of results) {
      if (fetched && outputs.some(({ name }) => name === output.name))
        files[chunk - 1] = localPath(home, tracked.run, output, chunk);
    }
    return {
      axes: tracked.run.spec.axes,
      output,
      files,
      partial: partial ?? false,
      folder: out ?? join(home.outputs, tracked.run.id),
    };
  }

  private async collect(tracked: TrackedRun, request: CollectRequest): Promise<void> {
    const began = Date.now();
    const [outputs, results] = [fetchedOutputs(tracked), tracked.store.attempts.results()];
    const jobs = outputs.map((output) => this.jobFor(tracked, output, request, results));
    // A copy that has been lost or changed here is fetched again.
    const spoilt = results.filter(({ chunk, outputs: recorded }) =>
      jobs.some(
        ({ files, output }) =>
          files[chunk - 1] &&
          sizeOf(files[chunk - 1] ?? '') !== recorded.find(({ name }) => name === output.name)?.bytes,
      ),
    );
    if (spoilt.length > 0) {
      tracked.commit({
        attempts: spoilt
          .flatMap(({ chunk }) => tracked.store.attempts.ofChunk(chunk).slice(-1))
          .map((last) => ({ ...last, fetched: false })),
      });
      return this.engine.cluster(tracked.run.cluster).fetchNow();
    }

    const { clicks } = tracked;
    const gaps = unfinishedChunks(tracked);
    const merged: Result[] = [];
    for (const [i, job] of jobs.entries()) {
      const { name } = job.output;
      const lacking = job.files.flatMap((file, at): [number, string][] =>
        !file && tracked.cellOf(at + 1) === toCell('done') ? [[at + 1, 'is not on this machine']] : [],
      );
      const progress = (share: number) => {
        this.merging = { tracked, share: (i + share) / jobs.length };
        tracked.announce();
      };
      progress(0);
      const { path, faults, shape, note } = await inThread('merge', job, progress, this.stopping.signal);
      gaps.push(...gapsOf(name, lacking), ...faults);
      if (path) merged.push({ name, path, shape, note, bytes: statSync(path).isFile() ? statSync(path).size : null });
    }
    if (merged.length === jobs.length) merged.push(...(await summaryOf(tracked, merged, (Date.now() - began) / 1000)));
    // The run may have been changed meanwhile, or asked for with other flags.
    if (tracked.run.collection.request !== request || (tracked.clicks !== clicks && request.wait !== false))
      return this.loop.wake();

    const isWhole = gaps.length === 0;
    const message =
      merged.length >= jobs.length && jobs.length > 0
        ? null
        : `${merged.length > 0 ? 'Not every result' : 'No result'} was written, because chunks are missing or faulty.`;
    const removes = isWhole && request.remove === true;
    tracked.commit({
      run: {
        collection: {
          request: removes ? request : null,
          results: merged,
          gaps,
          message,
          removed: false,
          mergedAt: isWhole ? Date.now() : null,
        },
        spent: {
          ...tracked.run.spent,
          merge: merged.length > 0 ? (Date.now() - began) / 1000 : tracked.run.spent.merge,
        },
      },
      events:
        merged.length > 0
          ? [byUser(`Collected ${merged.map(({ path }) => path).join(', ')}${isWhole ? '' : ', with gaps'}.`)]
          : [],
    });
    if (removes) await removeChunks(this.engine, tracked);
  }
}
