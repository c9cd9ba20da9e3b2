/** A log that a page follows: a chunk's, or that of a job which was submitted by hand. */
import type { LogTarget } from '../../model/api/messages';
import type { LogView } from '../../model/api/views';
import { isSettled } from '../../model/cluster/known-job';
import type { Clusters } from '../clusters/registry';
import { logOfJob } from '../jobs/job-log';
import type { Runs } from '../runs/registry';
import { isWriting, logOfChunk } from './files';
import { chosenJob } from './jobs';

/** `isLive` is from before the reading, so that a log's last lines are not missed. */
export async function readFollowed(
  { clusters, runs }: { clusters: Clusters; runs: Runs },
  target: LogTarget,
  from: number | undefined,
): Promise<{ part: LogView; isLive: boolean }> {
  if ('run' in target) {
    const { run, chunk, attempt } = target;
    const tracked = runs.find(run);
    const isLive = isWriting(tracked, chunk, attempt);
    const log = await logOfChunk(clusters, tracked, chunk, attempt);
    return { isLive, part: await log.read({ from }) };
  }
  const cluster = clusters.find(target.cluster);
  const job = chosenJob(cluster, target);
  const isLive = !isSettled(job);
  const log = await logOfJob(cluster, job);
  return { isLive, part: await log.read({ from }) };
}
