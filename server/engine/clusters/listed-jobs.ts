import type { Job, JobKey } from '../../model/cluster/job';
import { isIn, numbersIn, type Range } from '../../model/ranges';
import { JobIndex } from '../jobs/job-index';

/** Waiting tasks of one array, which differ only in their numbers. */
interface Fold {
  job: Job;
  tasks: readonly Range[];
}

const batchSize = 1000;

const unfolded = ({ job, tasks }: Fold): Job[] => Array.from(numbersIn(tasks), (task) => ({ ...job, task }));

/** The jobs of one listing. Of those that it gave as a range, each is made only when it is asked for. */
export class ListedJobs {
  private readonly single: Job[] = [];
  private readonly folds: Fold[] = [];
  private readonly index: JobIndex;
  private readonly foldsByArray = new JobIndex<Fold[]>();

  constructor(listed: readonly Job[]) {
    for (const row of listed) {
      if (row.tasks) this.addFold(row);
      else this.single.push(row);
    }
    this.index = JobIndex.of(this.single);
  }

  has(key: JobKey): boolean {
    return (this.index.get(key) ?? this.foldOf(key)) !== undefined;
  }

  get(key: JobKey): Job | undefined {
    const single = this.index.get(key);
    const fold = single ? undefined : this.foldOf(key);
    return fold ? { ...fold.job, task: key.task } : single;
  }

  named(name: string): Job[] {
    return [...this.index.named(name), ...this.foldsByArray.named(name).flat().flatMap(unfolded)];
  }

  /** All of them, without having all in memory at once. */
  *inBatches(): Generator<Job[]> {
    let batch = this.single;
    for (const fold of this.folds) {
      if (batch.length >= batchSize) {
        yield batch;
        batch = [];
      }
      batch = batch.concat(unfolded(fold).filter((job) => !this.index.get(job)));
    }
    yield batch;
  }

  private addFold({ tasks = [], ...job }: Job): void {
    const fold = { job, tasks };
    const array = { name: job.name, id: job.id, task: null };
    this.folds.push(fold);
    this.foldsByArray.set(array, [...(this.foldsByArray.get(array) ?? []), fold]);
  }

  private foldOf({ name, id, task }: JobKey): Fold | undefined {
    if (task === null) return undefined;
    return this.foldsByArray.get({ name, id, task: null })?.find(({ tasks }) => isIn(tasks, task));
  }
}
