import type { Job, JobKey } from '../../model/cluster/job';
import type { KnownJob } from '../../model/cluster/known-job';
import type { JobStore } from '../../store/jobs';
import { type Listing, RecentListings } from '../clusters/listing';
import { JobIndex } from './job-index';

/** How far accounting may be behind the queue. */
export const accountingLagMs = 30_000;

/** Which of the user's jobs accounting is asked about, and what has become of its answers. */
export class WantedRecords {
  readonly recent = new RecentListings();
  /** The jobs whose end only a listing has shown, and when it did. */
  private readonly unrecorded = new JobIndex<number>();
  /** The jobs whose record came while they were still listed as alive. */
  private readonly passedOver = new JobIndex<true>();

  constructor(private readonly store: Pick<JobStore, 'get'>) {}

  /** For a job that this listing shows to be over. */
  add(listing: Listing, job: KnownJob, absences: number): void {
    this.want(listing, job, absences);
    if (job.ending && job.startedAt !== null) this.unrecorded.set(job, listing.listedAt);
  }

  askAgain(listing: Listing): void {
    for (const key of this.unrecorded.keys()) {
      const job = this.store.get(key);
      if (job?.ending) this.want(listing, job, 0);
      if (listing.listedAt - (this.unrecorded.get(key) ?? 0) > accountingLagMs) this.unrecorded.delete(key);
    }
  }

  noteCome(record: Job, isPassedOver: boolean): void {
    if (record.stay?.isFinal !== false) this.unrecorded.delete(record);
    if (isPassedOver) this.passedOver.set(record, true);
    else this.passedOver.delete(record);
  }

  /** A listing has shown it alive after its end was stored, as one may while its node cleans up. */
  noteTakenBack(job: JobKey): void {
    this.passedOver.set(job, true);
  }

  /** Every record that has come was either stored or passed over. */
  mayHaveCome(key: JobKey): boolean {
    return this.passedOver.get(key) ?? Boolean(this.store.get(key)?.ending);
  }

  private want(listing: Listing, job: KnownJob, absences: number): void {
    // The starts before a requeue have records of their own, further back.
    const uncounted = job.earlierStays?.find(({ isFinal }) => !isFinal)?.startedAt;
    const first = uncounted ?? (job.restarts && !job.earlierStays ? job.submittedAt : null);
    if (first) listing.wantRecord(null, { startedAfter: first, endedAfter: first }, absences, undefined);
    const since = job.startedAt ?? job.submittedAt ?? listing.listedAt;
    // One that ran does have a record, so if that was missed, the clocks differ.
    const wasMissed = absences > 0 && job.startedAt !== null;
    const aliveAt = wasMissed ? undefined : this.recent.aliveAt(absences);
    listing.wantRecord(
      job,
      { startedAfter: since, endedAfter: since },
      absences,
      aliveAt,
      job.state === 'ended' ? undefined : job,
    );
  }
}
