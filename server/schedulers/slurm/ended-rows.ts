import type { Job } from '../../model/cluster/job';
import { inPieces } from '../commands';
import { jobStart } from './answers';

const beforeRow = new RegExp(`^(?=${jobStart.source.slice(1)})`, 'm');

/** Slurm lists a job for minutes after its end, in the same words each time. Such a row is read only once. */
export class EndedRows {
  private last = new Map<string, Job[]>();

  async jobsIn(listing: string, read: (rows: string) => Job[]): Promise<Job[]> {
    const ended = new Map<string, Job[]>();
    const jobsOf = (row: string) => {
      const jobs = this.last.get(row) ?? read(row);
      if (jobs[0]?.state === 'ended') ended.set(row, jobs);
      return jobs;
    };
    const jobs = await inPieces(listing, jobStart, (piece) =>
      jobStart.test(piece) ? piece.split(beforeRow).flatMap(jobsOf) : read(piece),
    );
    this.last = ended;
    return jobs;
  }
}
