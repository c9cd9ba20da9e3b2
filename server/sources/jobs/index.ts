/** An array, or jobs with similar names, that the user submitted by hand. The scheduler is all the evidence. */
import { isDeepStrictEqual } from 'node:util';
import { z } from 'zod';
import type { ChunkEvidence } from '../../model/attempt/adopted';
import { type KnownJob, tracesOfJob } from '../../model/cluster/known-job';
import { readNamePattern } from '../../model/cluster/name-pattern';
import { badInput } from '../../model/errors';
import { adoptedSpec } from '../../model/run/run';
import type { ChunkFiles, Definition, Jobs, SourceKind } from '../source';
import { actOnChunks, jobInfo, jobOf, measuredByScheduler, notSubmitted } from '../tool-jobs';
import { axesOf, inOrder } from './axes';
import { memberSchema, membersOfLabels, type Rules, slotOf, tryOf, withJobs } from './members';
import { otherWorkAmong } from './other-work';

const originSchema = z.object({
  pattern: z.string(),
  since: z.number(),
  /** Its braces mark parts. Without this, they are in the jobs' names. */
  hasParts: z.boolean().optional(),
  /** One for each chunk. */
  members: z.array(memberSchema).optional(),
  /** In place of `members`, in runs that an earlier version stored. */
  keys: z.array(z.string()).optional(),
});

type Origin = z.infer<typeof originSchema>;

const partsOf = ({ pattern, hasParts }: Origin) => (hasParts ? readNamePattern(pattern) : null);

const isFamily = (pattern: string) => /[*?{]/.test(pattern);

const isId = (pattern: string, { name }: { name: string }) => name !== pattern && !isFamily(pattern);

/** Oldest first. Of the jobs that have had an id, the newest is meant, unless the run has one already. */
function matching(jobs: Jobs, origin: Origin): KnownJob[] {
  const all = jobs.matching(partsOf(origin)?.glob ?? origin.pattern, origin.since);
  const byId = all.filter((job) => isId(origin.pattern, job));
  if (byId.length === 0) return all;
  const [newest] = byId.sort((a, b) => (b.submittedAt ?? Infinity) - (a.submittedAt ?? Infinity));
  return all.filter(({ name }) => name === (origin.members?.[0] ?? newest)?.name);
}

/** A job that never started counts by its submission, so once it is gone it may fall before `since`. */
function finderOf(jobs: Jobs, origin: Origin, seen: readonly KnownJob[]): Rules['find'] {
  const index = (all: readonly KnownJob[]) => new Map(all.map((job) => [tryOf(job, job.id), job]));
  const recent = index(seen);
  let older: Map<string, KnownJob> | undefined;
  return (member, id) => {
    const job = recent.get(tryOf(member, id));
    if (job) return job;
    older ??= index(matching(jobs, { ...origin, since: 0 }));
    return older.get(tryOf(member, id));
  };
}

/** The run's chunks as they are now, with the jobs of each. */
async function gather(jobs: Jobs, origin: Origin) {
  const own = matching(jobs, origin);
  const [first] = own;
  // Jobs that are asked for by id go on in later ones of their name, which is how failed tasks are submitted again.
  const later =
    first && isId(origin.pattern, first) ? jobs.matching(first.name, first.submittedAt ?? origin.since) : [];
  const find = finderOf(jobs, origin, [...own, ...later]);
  // Within a family, the name says what a job does, and the next try may well have other arguments.
  const areOtherWork = isFamily(origin.pattern) ? () => Promise.resolve(false) : otherWorkAmong(jobs);
  const stored = origin.members ?? membersOfLabels(origin.keys ?? [], own);
  const joined = await withJobs(stored, own, { find, areOtherWork });
  const members = await withJobs(joined, later, { find, areOtherWork, onlyMends: true });
  return { members, added: members.length - stored.length, find };
}

async function adoptJobs(jobs: Jobs, pattern: string, since: number): Promise<Definition<Origin>> {
  // A real job's name may hold braces.
  const hasParts = /[{}]/.test(pattern) && jobs.matching(pattern, since).length === 0;
  const origin: Origin = { pattern, since, hasParts };
  const parts = partsOf(origin);
  const members = inOrder((await gather(jobs, origin)).members, parts);
  const [first] = members;
  if (!first) {
    throw badInput(
      `No job of yours is named ${JSON.stringify(pattern)} or has that id. "chunkwatch jobs" lists them, and --since 7d looks further back.`,
    );
  }
  return {
    folder: '',
    origin: { ...origin, members },
    spec: adoptedSpec(isId(pattern, first) ? first.name : pattern, axesOf(members, parts)),
  };
}

/** Whether two runs have the same chunks, in whatever order these have joined. */
export function areSameJobs(one: unknown, other: unknown): boolean {
  const slots = (origin: unknown) => originSchema.parse(origin).members?.map(slotOf).sort();
  return isDeepStrictEqual(slots(one), slots(other));
}

function evidenceOf(job: KnownJob): ChunkEvidence {
  const { id, task, name, submittedAt, startedAt, endedAt, memoryBytes } = job;
  const between = (phase: string, from: number | null, to: number | null) =>
    from === null || to === null ? {} : { [phase]: Math.max(0, to - from) / 1000 };
  return {
    job,
    proof: 'exit code',
    traces: tracesOfJob(job),
    info: jobInfo(id, { job: { id, task, name }, memoryBytes }),
    measured: {
      ...measuredByScheduler(job),
      exitCode: job.ending?.exitCode ?? null,
      phases: { ...between('queue', submittedAt, startedAt), ...between('run', startedAt, endedAt) },
    },
  };
}

/** `tries` are oldest first. One that the scheduler and chunkwatch have both forgotten is undefined. */
function chunkOf(tries: readonly (KnownJob | undefined)[]): ChunkFiles {
  const latest = tries.at(-1);
  if (!latest) return notSubmitted;
  const earlier = tries.slice(0, -1).flatMap((job) => (job ? evidenceOf(job) : []));
  return { ...evidenceOf(latest), earlier };
}

export const handSubmitted: SourceKind<Origin> = {
  name: 'jobs',
  recognise: null,
  originSchema,
  readsFiles: false,
  runsJobsAgain: true,

  adopt: ({ path, since = 0 }, { jobs }) => adoptJobs(jobs, path, since),

  async observe({ origin }, { jobs }) {
    const { members, added, find } = await gather(jobs, origin);
    const axes = added > 0 && { axes: axesOf(members, partsOf(origin)) };
    return {
      chunks: members.map((member) => chunkOf(member.ids.map((id) => find(member, id)))),
      grown: members === origin.members ? undefined : { ...axes, origin: { ...origin, members, keys: undefined } },
    };
  },

  act(_run, { jobs }, action, chunks, request) {
    const chosen = [...chunks].flatMap(([chunk, attempt]): [number, KnownJob][] => {
      const job = jobOf(jobs, attempt);
      return job ? [[chunk, job]] : [];
    });
    return actOnChunks(jobs, action, chosen, request);
  },
};
