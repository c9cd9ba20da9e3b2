/** The rows of the Jobs page for one cluster. They are kept in memory, so that a poll costs only what it changes. */
import { setImmediate as breathe } from 'node:timers/promises';
import { failureSignature } from '../../model/analysis/triage';
import type { ChunkState } from '../../model/attempt/states';
import { familiesOf } from '../../model/cluster/families';
import { fieldsOf } from '../../model/cluster/family-pattern';
import type { Job, JobKey } from '../../model/cluster/job';
import { type KnownJob, outcomeOfJob } from '../../model/cluster/known-job';
import { groupBy } from '../../model/lists';
import { relayedIdIn } from '../../model/run/batches';
import type { JobFeed } from '../../store/job-feed';
import { shortDigest } from '../../system/digest';

/** As much of a job as filters and totals need. */
export interface ListedJob extends JobKey, Pick<Job, 'queue' | 'node' | 'submittedAt' | 'memoryBytes' | 'peakBytes'> {
  state: ChunkState;
  ranSeconds: number | null;
  errorLine: string | null;
  /** The same for jobs that failed alike. */
  failure: string | null;
  earlierIds?: string[];
}

/** A plain job, or an array, with the latest try of each task. */
interface Submission extends Pick<Job, 'id' | 'name' | 'submittedAt'> {
  tasks: Map<number | null, ListedJob>;
}

export interface Row {
  kind: 'job' | 'array' | 'family' | 'run' | 'relay';
  /** The name of the job or array, the family's pattern, or the run's id. */
  title: string;
  submissions: Submission[];
}

function listed(job: KnownJob): ListedJob {
  const { id, task, name, queue, node, submittedAt, startedAt, endedAt, memoryBytes, peakBytes } = job;
  const outcome = outcomeOfJob(job);
  const { state, errorLine = null } = outcome;
  const signature = () =>
    failureSignature({ ...outcome, errorLine, exitCode: job.ending?.exitCode ?? null }, () => fieldsOf(name));
  const failure = state === 'failed' ? shortDigest(signature()) : null;
  const ranSeconds = startedAt === null || endedAt === null ? null : Math.max(0, endedAt - startedAt) / 1000;
  const figures = { submittedAt, memoryBytes, peakBytes, ranSeconds };
  return { id, task, name, queue, node, ...figures, state, errorLine, failure, earlierIds: job.earlierIds };
}

const isPlain = ({ tasks }: Submission) => tasks.size === 1 && tasks.has(null);

const rowOf = (kind: Row['kind'], one: Submission): Row => ({ kind, title: one.name, submissions: [one] });

export class JobList {
  private readonly submissions = new Map<string, Submission>();
  /** The rows of the plain jobs, until another comes. */
  private plainRows: Row[] | null = null;
  /** How many jobs were known as relays' when those rows were made. A run may be adopted or removed since. */
  private relayCount = 0;
  private loading: Promise<void> | null = null;

  constructor(
    private readonly feed: JobFeed,
    private readonly launcherOf: (jobName: string) => string | null,
  ) {
    feed.onSave((jobs) => this.take(jobs));
  }

  async rows(): Promise<Row[]> {
    this.loading ??= this.load().catch((error: unknown) => {
      this.loading = null;
      throw error;
    });
    await this.loading;
    const byRelay = groupBy(this.submissions.values(), ({ name }) =>
      relayedIdIn(name) ? this.launcherOf(name) : null,
    );
    const all = byRelay.get(null) ?? [];
    const relayCount = this.submissions.size - all.length;
    if (relayCount !== this.relayCount) this.plainRows = null;
    this.relayCount = relayCount;
    const relayRows = [...byRelay].flatMap(([run, submissions]): Row[] =>
      run ? [{ kind: 'relay', title: run, submissions }] : [],
    );
    this.plainRows ??= this.fold(all.filter(isPlain));
    const arrays = all.filter((one) => !isPlain(one));
    const arrayRows = [...groupBy(arrays, ({ name }) => this.launcherOf(name))].flatMap(([run, submissions]): Row[] =>
      run ? [{ kind: 'run', title: run, submissions }] : submissions.map((array) => rowOf('array', array)),
    );
    return this.plainRows.concat(arrayRows, relayRows);
  }

  private fold(plain: readonly Submission[]): Row[] {
    const families = familiesOf(plain);
    const folded = new Set(families.flatMap(({ jobs }) => jobs));
    return families
      .map(({ pattern, jobs }): Row => ({ kind: 'family', title: pattern, submissions: jobs }))
      .concat(plain.filter((job) => !folded.has(job)).map((job) => rowOf('job', job)));
  }

  private async load(): Promise<void> {
    for (const jobs of this.feed.stored()) {
      this.take(jobs);
      await breathe();
    }
  }

  private take(jobs: readonly KnownJob[]): void {
    for (const job of jobs) {
      const { name, task, earlierIds = [] } = job;
      const [id = job.id] = earlierIds;
      // A listing may have had it before it was known for a further try.
      if (id !== job.id && this.submissions.delete(`${job.id} ${name}`)) this.plainRows = null;
      const key = `${id} ${name}`;
      const submission: Submission = this.submissions.get(key) ?? { id, name, submittedAt: null, tasks: new Map() };
      const wasPlain = isPlain(submission);
      this.submissions.set(key, submission);
      submission.submittedAt ??= job.submittedAt;
      const earlierTries = submission.tasks.get(task)?.earlierIds?.length ?? 0;
      if (earlierIds.length >= earlierTries) submission.tasks.set(task, listed(job));
      if (isPlain(submission) !== wasPlain) this.plainRows = null;
    }
  }
}
