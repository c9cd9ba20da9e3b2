/** Looks at an adopted run through its source, and stores what the judge makes of that. */
import { hasEnded } from '../../model/attempt/attempt';
import { whyBlocked } from '../../model/attempt/judge';
import { stateOfCell } from '../../model/attempt/states';
import { FolderGone } from '../../model/errors';
import { isForeign, sourceOf } from '../../sources';
import type { RunEvidence, SourceContext, SourceKind, SourceRun } from '../../sources/source';
import { jobOf, measuredByScheduler } from '../../sources/tool-jobs';
import { judgeChunks } from '../../sources/verdicts';
import type { Clock } from '../../system/clock';
import type { Cluster } from '../clusters/cluster';
import type { Clusters } from '../clusters/registry';
import { FolderAbsence } from '../runs/folder-absence';
import type { TrackedRun } from '../runs/tracked-run';
import { contextOn } from './context';
import { lastAdopted, Recorder } from './recorder';

export const watchedOnly = 'This folder belongs to someone else, so it is watched only.';

export class Observer {
  readonly source: SourceKind;
  readonly isForeign: boolean;
  readonly folderAbsence: FolderAbsence;
  readonly recorder: Recorder;
  /** These three are as of the last look. */
  gone: FolderGone | null = null;
  blockedReasons: string[] = [];
  lookedAt = 0;
  private parsed: { from: unknown; origin: unknown } | null = null;
  private lastContext: { cluster: Cluster; context: SourceContext } | null = null;

  constructor(
    readonly tracked: TrackedRun,
    private readonly clusters: Clusters,
    private readonly clock: Clock,
    /** Removing the run's chunks also deletes them where its tool left them. */
    private readonly removesOriginals: boolean,
  ) {
    this.source = sourceOf(tracked.run);
    this.isForeign = isForeign(tracked.run);
    this.folderAbsence = new FolderAbsence(clock);
    this.recorder = new Recorder(tracked, !this.source.recognise);
  }

  get cluster(): Cluster {
    return this.clusters.find(this.tracked.run.cluster);
  }

  get context(): SourceContext {
    const { cluster } = this;
    if (this.lastContext?.cluster !== cluster) this.lastContext = { cluster, context: contextOn(cluster) };
    return this.lastContext.context;
  }

  get run(): SourceRun<unknown> {
    const { run } = this.tracked;
    if (!this.parsed || this.parsed.from !== run.origin)
      this.parsed = { from: run.origin, origin: this.source.originSchema.parse(run.origin) };
    return { ...run, origin: this.parsed.origin };
  }

  now(): number {
    return this.clusters.get(this.tracked.run.cluster)?.host.now() ?? this.clock.now();
  }

  /** Once the folder is gone for good, what the scheduler says of the chunks that had not ended is all there is. */
  private withoutFolder({ jobs, config }: SourceContext): RunEvidence<unknown>['chunks'] {
    const { tracked } = this;
    if (!this.folderAbsence.isForGood(config.fileLatencyMs)) return [];
    return Array.from(tracked.cells, (cell, i) => {
      const last = hasEnded(stateOfCell(cell)) ? undefined : lastAdopted(tracked, i + 1);
      if (!last) return undefined;
      const job = jobOf(jobs, last);
      return { info: last.info, job, proof: 'result', measured: measuredByScheduler(job) };
    });
  }

  async observe(): Promise<void> {
    const { tracked, source, context, cluster } = this;
    // We have deleted what shows that its chunks are done.
    if (tracked.run.collection.removed && this.removesOriginals) return;
    const listedAt = cluster.lastPoll?.listedAt ?? 0;
    let evidence: RunEvidence<unknown>;
    try {
      evidence = await this.folderAbsence.reading(() => source.observe(this.run, context));
      this.gone = null;
    } catch (error) {
      if (!(error instanceof FolderGone)) throw error;
      this.gone = error;
      const reason = error.message;
      evidence = { chunks: this.withoutFolder(context), stall: { reason, remedy: null }, notice: reason };
    }
    const chunks = await judgeChunks(evidence.chunks, context.files, {
      now: cluster.host.now(),
      listedAt,
      fileLatencyMs: cluster.config.fileLatencyMs,
      isForeign: this.isForeign,
      isFolderGone: this.gone !== null,
    });
    if (evidence.grown) {
      const { origin = tracked.run.origin, ...parts } = evidence.grown;
      const { spec } = tracked.run;
      tracked.commit({ run: { origin, spec: Object.keys(parts).length > 0 ? { ...spec, ...parts } : spec } });
    }
    this.blockedReasons = whyBlocked(chunks);
    this.recorder.record(chunks, listedAt, { stall: evidence.stall ?? null });
    this.lookedAt = this.clock.steady();
    tracked.setTrouble('files', this.gone?.message ?? null);
    tracked.setTrouble('source', this.isForeign && !this.gone ? watchedOnly : (evidence.notice ?? null));
    await evidence.tell?.(chunks.flatMap((chunk) => chunk ?? []));
  }
}
