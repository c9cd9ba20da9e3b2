/** An array, or jobs with similar names, that the user submitted by hand. The scheduler is all the evidence. */
import { z } from 'zod';
import type { ChunkEvidence } from '../../model/attempt/adopted';
import { jobLabel } from '../../model/cluster/job';
import type { KnownJob } from '../../model/cluster/known-job';
import { badInput } from '../../model/errors';
import type { Axis } from '../../model/run/axes';
import { adoptedSpec } from '../../model/run/run';
import type { Definition, Jobs, SourceKind } from '../source';
import { actOnChunks, jobInfo, jobOf, measuredByScheduler, notSubmitted } from '../tool-jobs';

const originSchema = z.object({
  pattern: z.string(),
  since: z.number(),
  /** One for each chunk. A job that is submitted again under its name is a further try of the same chunk. */
  keys: z.array(z.string()),
});

type Origin = z.infer<typeof originSchema>;

const naturally = new Intl.Collator('en', { numeric: true }).compare;

/** An array that is asked for by id goes on in later ones of its name, which is how failed tasks are submitted again. */
function latestByKey(jobs: Jobs, { pattern, since }: Omit<Origin, 'keys'>): Map<string, KnownJob> {
  const all = jobs.matching(pattern, since);
  // Of the jobs that have had an id, the newest is meant.
  const newest = all
    .filter(({ name }) => name !== pattern && !/[*?]/.test(pattern))
    .sort((a, b) => (b.submittedAt ?? Infinity) - (a.submittedAt ?? Infinity))[0];
  const matching = newest ? all.filter(({ name }) => name === newest.name) : all;
  const isOverlapping = (job: KnownJob, other: KnownJob) => (job.submittedAt ?? 0) < (other.endedAt ?? Infinity);
  const latest = new Map<string, KnownJob>();
  for (const job of matching) {
    const key = jobLabel({ id: job.name, task: job.task });
    const twin = latest.get(key);
    // Many plain jobs may share one name. They are told apart by their ids.
    latest.set(twin && job.task === null && isOverlapping(job, twin) ? `${key} (${job.id})` : key, job);
  }
  const [first] = matching;
  if (first && first.task !== null && first.name !== pattern && !/[*?]/.test(pattern)) {
    for (const job of jobs.matching(first.name, first.submittedAt ?? since)) {
      const key = jobLabel({ id: job.name, task: job.task });
      const before = latest.get(key);
      const wasMended = before?.ending && before.ending.exitCode !== 0 && !isOverlapping(job, before);
      if (wasMended) latest.set(key, job);
    }
  }
  return latest;
}

function axesOf(keys: readonly string[]): Axis[] {
  const stem = `${/^(.*)\[\d+\]$/s.exec(keys[0] ?? '')?.[1]}[`;
  return keys.every((key) => key.startsWith(stem))
    ? [{ kind: 'values', name: 'task', values: keys.map((key) => key.slice(stem.length, -1)) }]
    : [{ kind: 'values', name: 'job', values: [...keys] }];
}

function adoptJobs(jobs: Jobs, pattern: string, since: number): Definition<Origin> {
  const latest = latestByKey(jobs, { pattern, since });
  const [first] = latest.values();
  if (!first) {
    throw badInput(
      `No job of yours is named ${JSON.stringify(pattern)} or has that id. "chunkwatch jobs" lists them, and --since 7d looks further back.`,
    );
  }
  const keys = [...latest.keys()].sort(naturally);
  const origin: Origin = { pattern, since, keys };
  return {
    folder: '',
    origin,
    spec: adoptedSpec(/[*?]/.test(pattern) ? pattern : first.name, axesOf(keys)),
  };
}

function evidenceOf(job: KnownJob): ChunkEvidence {
  const { id, task, name, submittedAt, startedAt, endedAt, memoryBytes } = job;
  const between = (phase: string, from: number | null, to: number | null) =>
    from === null || to === null ? {} : { [phase]: Math.max(0, to - from) / 1000 };
  return {
    job,
    proof: 'exit code',
    info: jobInfo(id, { job: { id, task, name }, memoryBytes }),
    measured: {
      ...measuredByScheduler(job),
      exitCode: job.ending?.exitCode ?? null,
      phases: { ...between('queue', submittedAt, startedAt), ...between('run', startedAt, endedAt) },
    },
  };
}

export const handSubmitted: SourceKind<Origin> = {
  name: 'jobs',
  recognise: null,
  originSchema,
  readsFiles: false,

  adopt: ({ path, since = 0 }, { jobs }) => new Promise((resolve) => resolve(adoptJobs(jobs, path, since))),

  observe({ origin }, { jobs }) {
    const latest = latestByKey(jobs, origin);
    const known = new Set(origin.keys);
    const keys = [...origin.keys, ...[...latest.keys()].filter((key) => !known.has(key)).sort(naturally)];
    return Promise.resolve({
      chunks: keys.map((key) => {
        const job = latest.get(key);
        return job ? evidenceOf(job) : notSubmitted;
      }),
      grown: keys.length > known.size ? { axes: axesOf(keys), origin: { ...origin, keys } } : undefined,
    });
  },

  act(_run, { jobs }, action, chunks, request) {
    const chosen = [...chunks].flatMap(([chunk, attempt]): [number, KnownJob][] => {
      const job = jobOf(jobs, attempt);
      return job ? [[chunk, job]] : [];
    });
    return actOnChunks(jobs, action, chosen, request);
  },
};
