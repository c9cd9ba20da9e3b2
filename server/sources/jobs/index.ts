/** An array, or jobs with similar names, that the user submitted by hand. The scheduler is all the evidence. */
import { outcome } from '../../model/attempt/attempt';
import type { Axis } from '../../model/run/axes';
import { badInput } from '../../model/errors';
import { jobLabel } from '../../model/cluster/job';
import type { KnownJob } from '../../model/cluster/known-job';
import { adoptedSpec } from '../../model/run/run';
import { type Follower, type Jobs, sightOfJob } from '../follower';

interface Origin {
  pattern: string;
  since: number;
  /** One for each chunk. A job that is submitted again under its name is a further try of the same chunk. */
  keys: string[];
}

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

export function adoptJobs(jobs: Jobs, pattern: string, since: number) {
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
    source: 'jobs',
    folder: '',
    origin,
    spec: adoptedSpec(/[*?]/.test(pattern) ? pattern : first.name, axesOf(keys)),
  };
}

export const handSubmitted: Follower = {
  kind: 'follower',
  readsFiles: false,

  observe(run, { jobs }) {
    const origin = run.origin as Origin;
    const latest = latestByKey(jobs, origin);
    const known = new Set(origin.keys);
    const keys = [...origin.keys, ...[...latest.keys()].filter((key) => !known.has(key)).sort(naturally)];
    return Promise.resolve({
      sights: keys.map((key) => {
        const job = latest.get(key);
        return job ? sightOfJob(job, job.id) : { ...outcome('waiting'), found: null };
      }),
      grown: keys.length > known.size ? { axes: axesOf(keys), origin: { ...origin, keys } } : undefined,
    });
  },

  act(_run, { jobs }, action, chunks, request) {
    const chosen = [...chunks.values()].flatMap((attempt) => {
      const job = attempt?.found?.job;
      return (job && jobs.find(job, job.name ?? undefined)) ?? [];
    });
    return jobs.act(action, chosen, request);
  },
};
