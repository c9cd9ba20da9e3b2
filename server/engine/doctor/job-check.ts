/** Follows the doctor's job on one cluster. Its run's driver submits, judges and cancels it, as it would any chunk. */
import type { JobCheckView, JobFinding } from '../../model/api/cluster-views';
import { isLaunched, type LaunchedAttempt, type Report } from '../../model/attempt/attempt';
import { exitedWell } from '../../model/attempt/judge';
import { isPending, type Job } from '../../model/cluster/job';
import type { KnownJob } from '../../model/cluster/known-job';
import { messageOf } from '../../model/errors';
import { quote } from '../../model/text';
import { iso } from '../../model/units';
import { filesOf } from '../../sources/native/layout';
import { placedIn } from '../../sources/native/run-folder';
import type { Clock } from '../../system/clock';
import type { Home } from '../../system/paths';
import { Loop, untilWoken } from '../../system/timing';
import type { Cluster } from '../clusters/cluster';
import { slackMs } from '../clusters/listing';
import type { Clusters } from '../clusters/registry';
import type { TrackedRun } from '../runs/tracked-run';
import { chunkDetail } from '../views/chunks';
import { findingsOf } from './findings';
import { aheadOfFiles } from './probe';
import type { Arrival, Seen } from './seen';

const retryMs = 5000;
const triesToDelete = 5;

interface Parts {
  clusters: Clusters;
  clock: Clock;
  home: Home;
  deleteFolder(): Promise<void>;
  forget(): void;
  onChange(): void;
}

export class JobCheck {
  readonly loop: Loop;
  private isGivenUp: boolean;
  private problem: string | null = null;
  private report: Report | null = null;
  private missedAt: number | null = null;
  private arrival: Arrival | null = null;
  private pendingAt = 0;
  /** When its attempt was found to be settled, on the steady clock. */
  private settledAt: number | null = null;
  private failedDeletions = 0;
  private findings: JobFinding[] = [];
  /** Once nothing is left of it. */
  private lastView: JobCheckView | null = null;

  constructor(
    private readonly tracked: TrackedRun,
    private readonly parts: Parts,
  ) {
    this.isGivenUp = tracked.driver.pending().size > 0;
    this.loop = new Loop(
      parts.clock,
      () => this.step(),
      (error) => {
        this.problem = messageOf(error);
        parts.onChange();
        return retryMs;
      },
    );
  }

  get isOver(): boolean {
    return this.lastView !== null;
  }

  get view(): JobCheckView {
    if (this.lastView) return this.lastView;
    const { run, troubles } = this.tracked;
    const { state, why, attempts } = chunkDetail(this.tracked, 1, this.parts.home);
    const isWaiting = state === 'waiting' || state === 'queued' || state === 'held';
    return {
      cluster: run.cluster,
      state: this.isCancelled ? 'cancelling' : isWaiting ? 'waiting' : 'running',
      reason: troubles.queue ?? troubles.orders ?? this.problem ?? (isWaiting || state === 'finishing' ? why : null),
      job: attempts.at(-1)?.jobId ?? null,
      node: attempts.at(-1)?.node ?? null,
      sentAt: new Date(run.createdAt).toISOString(),
      endedAt: null,
      findings: this.findings,
    };
  }

  async cancel(): Promise<void> {
    if (this.isOver) return;
    this.isGivenUp = true;
    await this.tracked.driver.act('kill', {});
    this.loop.wake();
  }

  /** Here, or with the scheduler's own command. */
  private get isCancelled(): boolean {
    return this.isGivenUp || this.tracked.counts.killed > 0;
  }

  /** Null until the scheduler has taken it. */
  private get attempt(): LaunchedAttempt | null {
    const last = this.tracked.lastOf(1);
    return last && isLaunched(last) && this.tracked.arrayOf(last).jobId !== null ? last : null;
  }

  private async step(): Promise<number> {
    const { tracked, parts } = this;
    if (this.isOver) return untilWoken;
    const cluster = parts.clusters.find(tracked.run.cluster);
    // A folder that is gone has nothing more to show.
    if (!this.isCancelled && !this.arrival && !tracked.run.stall) await this.look(cluster);
    if (this.problem) parts.onChange();
    this.problem = null;
    if (tracked.driver.isBusy(true) || this.awaitsLateFiles(cluster)) return cluster.config.filePollMs;

    if (!this.isCancelled && this.findings.length === 0) this.findings = await this.examine(cluster);
    const { view } = this;
    const how = this.isCancelled && !this.isGivenUp ? chunkDetail(tracked, 1, parts.home).why : null;
    const leftover = await this.deleteFolder(cluster);
    parts.forget();
    this.lastView = {
      ...view,
      state: this.findings.length > 0 ? 'done' : 'cancelled',
      reason: leftover ?? how,
      endedAt: iso(parts.clock.now()),
    };
    parts.onChange();
    void this.loop.stop();
    return untilWoken;
  }

  /** A folder that will not go must not bar further checks for ever. Gives what to tell of it then. */
  private async deleteFolder(cluster: Cluster): Promise<string | null> {
    try {
      await this.parts.deleteFolder();
      return null;
    } catch (error) {
      if (!cluster.answering || ++this.failedDeletions < triesToDelete) throw error;
      return `Delete ${this.tracked.run.folder} by hand, since chunkwatch could not: ${messageOf(error)}`;
    }
  }

  private jobOn({ board }: Cluster): KnownJob | null {
    const { attempt, tracked } = this;
    const job = attempt && tracked.driver.jobOf(attempt).job;
    return (job && board.find(job, tracked.arrayOf(attempt).name)) ?? null;
  }

  /** It reads for itself, since only a look that finds nothing shows how late the files are. */
  private async look(cluster: Cluster): Promise<void> {
    const { host, board, remote } = cluster;
    const { attempt } = this;
    if (!attempt) return;
    const job = this.jobOn(cluster);
    if (job && isPending(job.state) && job.absences === 0) this.pendingAt = board.listedAt;
    const askedAt = host.now();
    const folder = remote.runFolder(this.tracked.run.folder);
    this.report = (await folder.readReports([], [{ array: attempt.array, chunks: [[1, 1]] }])).get(1) ?? null;
    if (this.report?.endedAt) this.arrival = { missedAt: this.missedAt, seenAt: host.now() };
    else this.missedAt = askedAt;
  }

  /** A chunk is given up after `fileLatency`. To say what that should be, the doctor waits three times as long. */
  private awaitsLateFiles(cluster: Cluster): boolean {
    const now = this.parts.clock.steady();
    this.settledAt ??= now;
    const isExpected = !this.isCancelled && !this.arrival && exitedWell(this.jobOn(cluster)?.ending);
    return isExpected && now - this.settledAt < 2 * cluster.config.fileLatencyMs;
  }

  /** Accounting may have learnt more since the poll that settled the job. */
  private async recordOn(cluster: Cluster, submittedAt: number): Promise<Job | null> {
    const known = this.jobOn(cluster);
    if (!known || known.peakBytes || !this.arrival) return known;
    const since = submittedAt - slackMs;
    const scheduler = await cluster.connection.scheduler();
    const records = await scheduler.finished({ startedAfter: since, endedAfter: since }).catch(() => null);
    await cluster.board.noteRecords(records ?? [], since, scheduler);
    return this.jobOn(cluster);
  }

  private async readFiles({ host, remote }: Cluster, attempt: LaunchedAttempt) {
    const { run } = this.tracked;
    const folder = remote.runFolder(run.folder);
    const placed = placedIn(this.tracked.arrayOf(attempt), attempt);
    const traces = (await folder.readTraces([placed])).get(1);
    const [outputBytes = null] = await folder.sizesOf([filesOf(run.folder, placed).schedulerOutput]);
    const stamped = await host.run(`cd ${quote(run.folder)} && ${aheadOfFiles}`);
    return {
      log: traces?.logTail ?? '',
      schedulerOutput: outputBytes === null ? null : (traces?.schedulerOutput ?? ''),
      loginAheadOfFiles: Number(stamped.stdout.toString()) || 0,
    };
  }

  private async examine(cluster: Cluster): Promise<JobFinding[]> {
    const { attempt, tracked } = this;
    const { run } = tracked;
    if (run.stall)
      return [
        { check: 'work folder', result: 'failed', message: run.stall.reason, setting: 'workdir: /PATH/THAT/STAYS' },
      ];
    // The driver may have seen the end first.
    if (!this.arrival) await this.look(cluster);
    const { state, cause, why } = chunkDetail(tracked, 1, this.parts.home);
    const submittedAt = attempt?.submittedAt ?? 0;
    const seen: Seen = {
      config: cluster.config,
      folder: run.folder,
      asked: tracked.typedResourcesOf(1),
      verdict: { state, cause, evidence: why },
      errorLine: attempt?.errorLine ?? null,
      report: this.report,
      arrival: this.arrival,
      notBefore: Math.max(submittedAt, this.pendingAt),
      record: await this.recordOn(cluster, submittedAt),
      peakCountsCache: (await cluster.connection.scheduler()).peakCountsCache,
      log: '',
      schedulerOutput: null,
      loginAheadOfFiles: 0,
      ...(attempt && (await this.readFiles(cluster, attempt))),
    };
    return findingsOf(seen);
  }
}
