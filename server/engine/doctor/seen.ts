import type { Outcome, Report } from '../../model/attempt/attempt';
import type { ClusterConfig } from '../../model/cluster/config';
import type { Job } from '../../model/cluster/job';
import type { Resources } from '../../model/run/run';

/** When the job's report was found to be whole, and when it last was not. */
export interface Arrival {
  missedAt: number | null;
  seenAt: number;
}

/** All that is known of the doctor's job once it is over. Times are on the login node's clock, but for the report's. */
export interface Seen {
  config: ClusterConfig;
  folder: string;
  asked: Resources;
  /** The judge's. */
  verdict: Outcome;
  errorLine: string | null;
  report: Report | null;
  arrival: Arrival | null;
  /** It cannot have begun before this. */
  notBefore: number;
  /** The scheduler's. */
  record: Job | null;
  peakCountsCache: boolean;
  /** The end of the file that the scheduler writes for the job; null if there is none. */
  schedulerOutput: string | null;
  log: string;
  /** Seconds by which the login node's clock is ahead of the file server's. */
  loginAheadOfFiles: number;
}
