import type { Job, JobKey } from '../../model/cluster/job';

/** Ids are reused, so a job is found by its name as well. */
export class JobIndex<Value = Job> {
  private readonly byName = new Map<string, Map<string, Map<number | null, Value>>>();

  static of(jobs: readonly Job[]): JobIndex {
    const index = new JobIndex();
    for (const job of jobs) index.set(job, job);
    return index;
  }

  get({ name, id, task }: JobKey): Value | undefined {
    return this.byName.get(name)?.get(id)?.get(task);
  }

  set({ name, id, task }: JobKey, value: Value): void {
    const ids = this.byName.get(name) ?? this.byName.set(name, new Map()).get(name);
    (ids?.get(id) ?? ids?.set(id, new Map()).get(id))?.set(task, value);
  }

  delete({ name, id, task }: JobKey): void {
    const ids = this.byName.get(name);
    if (ids?.get(id)?.delete(task) && ids.get(id)?.size === 0) ids.delete(id);
    if (ids?.size === 0) this.byName.delete(name);
  }

  named(name: string): Value[] {
    return [...(this.byName.get(name)?.values() ?? [])].flatMap((tasks) => [...tasks.values()]);
  }

  *keys(): Generator<JobKey> {
    for (const [name, ids] of this.byName) {
      for (const [id, tasks] of ids) for (const task of tasks.keys()) yield { name, id, task };
    }
  }
}
