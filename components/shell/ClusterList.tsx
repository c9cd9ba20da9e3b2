import type { ClusterView } from '@/server/model/api/cluster-views';
import { ConnectionDot, connections } from '../clusters/ConnectionDot';
import { useClusters } from '../data/runs';
import { formatRoughly } from '../ui/format';
import { useNow } from '../ui/useNow';

function describe({ scheduler, connection, polledAt }: ClusterView, now: number): string {
  if (connection !== 'connected' || !polledAt) return connections[connection].word;
  const age = `${formatRoughly((now - Date.parse(polledAt)) / 1000)} ago`;
  return scheduler ? `${scheduler} · ${age}` : `polled ${age}`;
}

export function ClusterList() {
  const clusters = useClusters().data ?? [];
  const now = useNow();
  return (
    <div className="hidden px-2 md:block">
      <p className="caption pb-2 font-medium uppercase">Clusters</p>
      <ul aria-label="Clusters" className="flex flex-col gap-2">
        {clusters.map((cluster) => (
          <li key={cluster.name}>
            <div className="flex flex-wrap items-baseline gap-x-1.5">
              <ConnectionDot cluster={cluster} />
              <span className="max-w-36 truncate">{cluster.name}</span>
              <span className="caption basis-full pl-3.5">{describe(cluster, now)}</span>
            </div>
            {cluster.problem && (
              <p title={cluster.problem} className="caption line-clamp-3 pl-3.5 wrap-anywhere">
                {cluster.problem}
              </p>
            )}
          </li>
        ))}
      </ul>
    </div>
  );
}
