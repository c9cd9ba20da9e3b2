/** Which chunk each job is a try of. It is decided once, when the job is first seen, and stored. */
import { z } from 'zod';
import { isDefaultName } from '../../model/cluster/families';
import { jobLabel } from '../../model/cluster/job';
import { isSettled, type KnownJob, outcomeOfJob } from '../../model/cluster/known-job';
import { groupBy } from '../../model/lists';

/** One chunk, with the ids of its tries, oldest first. */
export const memberSchema = z.object({ name: z.string(), task: z.number().nullable(), ids: z.array(z.string()) });
export type Member = z.infer<typeof memberSchema>;

type Named = Pick<Member, 'name' | 'task'>;

/** The same for a job and for all that could be tries of its chunk. */
export const slotOf = ({ name, task }: Named) => `${task} ${name}`;

export const tryOf = (named: Named, id: string) => `${id} ${slotOf(named)}`;

export interface Rules {
  find(member: Named, id: string): KnownJob | undefined;
  /** Whether it is known that the two do different things, whatever their name. */
  areOtherWork(one: KnownJob, other: KnownJob): Promise<boolean>;
  /** A job counts only as the next try of a task that did not succeed, and never as a further chunk. */
  onlyMends?: boolean;
}

/** Schedulers count whole seconds, and a loop submits many jobs in one. */
const sameLoopMs = 1000;

/** Whether `job` was submitted once `earlier` was over. */
function follows(job: KnownJob, earlier: KnownJob): boolean {
  const at = job.submittedAt ?? Infinity;
  // One that is deleted while it waits leaves no record of when.
  return isSettled(earlier) && at >= (earlier.endedAt ?? 0) && at > (earlier.submittedAt ?? 0) + sameLoopMs;
}

/** submitit and recent Snakemakes give all their jobs one name, whatever each does. */
const saysNothing = (name: string) =>
  isDefaultName(name) || /^(?:submitit|[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12})$/.test(name);

/** The members while jobs are added to them. */
class MemberList {
  readonly members: Member[];
  hasChanged = false;
  private readonly slots: Map<string, Member[]>;

  constructor(
    before: readonly Member[],
    private readonly rules: Rules,
  ) {
    this.members = before.map((member) => ({ ...member, ids: [...member.ids] }));
    this.slots = groupBy(this.members, slotOf);
  }

  /** `jobs` have one name. */
  async take(name: string, jobs: readonly KnownJob[]): Promise<void> {
    if (this.rules.onlyMends) {
      for (const job of saysNothing(name) ? [] : jobs) if (await this.mends(job)) this.add(job, this.alike(job)[0]);
      return;
    }
    // Whether they came after its end shows once accounting has its record.
    if (jobs.some((job) => this.isFinishing(job))) return;
    const areTries = !saysNothing(name) && (await this.areTries(jobs));
    for (const job of jobs) {
      const [first] = this.alike(job);
      this.add(job, areTries || first?.ids.length === 0 ? first : undefined);
    }
  }

  /** Of a job that chunkwatch submitted again, there is no doubt. */
  takeRerun(job: KnownJob): void {
    const member = this.alike(job).find(({ ids }) => ids.some((id) => job.earlierIds?.includes(id)));
    if (!member) return;
    const isLater = (id: string) => (this.rules.find(job, id)?.submittedAt ?? 0) > (job.submittedAt ?? Infinity);
    const later = member.ids.findIndex((id) => !job.earlierIds?.includes(id) && isLater(id));
    member.ids.splice(later < 0 ? member.ids.length : later, 0, job.id);
    this.hasChanged = true;
  }

  private alike(job: KnownJob): Member[] {
    return this.slots.get(slotOf(job)) ?? [];
  }

  /** The latest try of the first chunk with the job's name and task. */
  private before(job: KnownJob): KnownJob | undefined {
    const id = this.alike(job)[0]?.ids.at(-1);
    return id === undefined ? undefined : this.rules.find(job, id);
  }

  private isFinishing(job: KnownJob): boolean {
    const last = this.alike(job).length === 1 && !saysNothing(job.name) ? this.before(job) : undefined;
    return last !== undefined && outcomeOfJob(last).state === 'finishing';
  }

  private async mends(job: KnownJob): Promise<boolean> {
    const last = this.before(job);
    if (job.task === null || !last || outcomeOfJob(last).state === 'done') return false;
    return follows(job, last) && !(await this.rules.areOtherWork(job, last));
  }

  /** None is if any ran beside another of its name and task, or did something else: the name is then shared. */
  private async areTries(jobs: readonly KnownJob[]): Promise<boolean> {
    if (jobs.some((job) => this.alike(job).length > 1)) return false;
    const pairs = [...groupBy(jobs, slotOf).values()].flatMap((alike) =>
      alike.flatMap((job, i) => {
        const earlier = alike[i - 1] ?? this.before(job);
        return earlier ? { job, earlier } : [];
      }),
    );
    if (!pairs.every(({ job, earlier }) => follows(job, earlier))) return false;
    for (const { job, earlier } of pairs) if (await this.rules.areOtherWork(job, earlier)) return false;
    return true;
  }

  /** Without a member, it is a further chunk. */
  private add(job: KnownJob, member: Member | undefined): void {
    this.hasChanged = true;
    if (member) {
      member.ids.push(job.id);
      return;
    }
    const added = { name: job.name, task: job.task, ids: [job.id] };
    const alike = this.alike(job);
    alike.push(added);
    this.slots.set(slotOf(job), alike);
    this.members.push(added);
  }
}

/** Adds the jobs that no member has yet, which are oldest first. With nothing to add, it gives `before` itself. */
export async function withJobs(before: Member[], jobs: readonly KnownJob[], rules: Rules): Promise<Member[]> {
  const known = new Set(before.flatMap((member) => member.ids.map((id) => tryOf(member, id))));
  const fresh = jobs.filter((job) => !known.has(tryOf(job, job.id)));
  if (fresh.length === 0) return before;
  const list = new MemberList(before, rules);
  const present = new Set([...known, ...fresh.map((job) => tryOf(job, job.id))]);
  const isRerun = (job: KnownJob) => job.earlierIds?.some((id) => present.has(tryOf(job, id)));
  const byHand = fresh.filter((job) => !isRerun(job));
  for (const [name, namesakes] of groupBy(byHand, (job) => job.name)) await list.take(name, namesakes);
  for (const job of fresh.filter(isRerun)) list.takeRerun(job);
  return list.hasChanged ? list.members : before;
}

/** A run that was stored with only the labels of its chunks. Its jobs then find their members again. */
export function membersOfLabels(labels: readonly string[], jobs: readonly KnownJob[]): Member[] {
  const byLabel = new Map<string, Member>();
  for (const { id, name, task } of jobs) {
    const label = jobLabel({ id: name, task });
    byLabel.set(label, { name, task, ids: [] }).set(`${label} (${id})`, { name, task, ids: [id] });
  }
  return labels.map((label) => {
    const [, name = label, task] = /^(.*)\[(\d+)\]$/s.exec(label) ?? [];
    return byLabel.get(label) ?? { name, task: task === undefined ? null : Number(task), ids: [] };
  });
}
