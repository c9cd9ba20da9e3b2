import type { Host } from '../../../hosts/host';
import type { JobFiles } from '../../../hosts/job-files';
import type { KnownJob } from '../../../model/cluster/known-job';
import type { Submission } from '../../../model/cluster/submission';
import type { JobStore } from '../../../store/jobs';

/** What running jobs again needs of a cluster and its board. */
export interface Site {
  name: string;
  host: Host;
  files: JobFiles;
  store: JobStore;
  workFolder(): Promise<string>;
  launcherOf(jobName: string): string | null;
  submissionOf(job: KnownJob): Promise<Submission | null>;
  /** Whether the last listing had it. */
  isListed(job: KnownJob): boolean;
  /** For jobs that were stored by something other than a poll. */
  noteStored(jobs: readonly KnownJob[]): void;
}

/** It holds the receipts, and the copies of scripts. */
export const ownFolder = async (site: Site) => `${await site.workFolder()}/resubmitted`;
