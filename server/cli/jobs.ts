import type { ClusterView, JobView } from '../model/api/cluster-views';
import { messageOf } from '../model/errors';
import { shortened } from '../model/text';
import { formatDuration, formatSize } from '../model/units';
import { connect } from './client';
import { type JsonFlag, orDash, report, table, tell } from './output';

function jobTable(jobs: readonly JobView[]): string {
  if (jobs.length === 0) return 'No jobs. "chunkwatch connect me@login" adds a cluster.';
  const rows = jobs.map((job) => {
    const { cluster, id, name, state, cause, queue, node, startedAt, endedAt, peakBytes, reason, errorLine } = job;
    const until = endedAt ? Date.parse(endedAt) : state === 'running' ? Date.now() : null;
    const ran = startedAt && until ? Math.max(0, until - Date.parse(startedAt)) / 1000 : null;
    const figures = [orDash(ran, formatDuration), orDash(peakBytes, formatSize)];
    return [
      cluster,
      id,
      shortened(name, 40),
      cause ? `${state} (${cause})` : state,
      queue ?? '-',
      node ?? '-',
      ...figures,
      [reason, errorLine].filter(Boolean).join(' '),
    ];
  });
  return table([['CLUSTER', 'ID', 'NAME', 'STATE', 'QUEUE', 'NODE', 'RAN', 'PEAK', 'REASON'], ...rows]);
}

export async function jobs({ cluster, ...flags }: JsonFlag & { cluster?: string }): Promise<void> {
  const client = await connect();
  if (cluster !== undefined) await client.call('POST /clusters/{name}/poll', { params: { name: cluster } });
  else {
    // One cluster's trouble must not hide the jobs of the others.
    const clusters = await client.call('POST /clusters/reload');
    const poll = ({ name }: ClusterView) =>
      client
        .callWithoutLogin('POST /clusters/{name}/poll', { params: { name } })
        .catch((error: unknown) => tell(`The jobs of ${name} may be old. ${messageOf(error)}`));
    await Promise.all(clusters.map(poll));
  }
  const all = await client.call('GET /jobs', { query: { cluster } });
  report(flags, all, () => jobTable(all));
}
