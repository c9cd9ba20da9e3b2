import type { ClusterView } from '@/server/model/api/cluster-views';

export const connections: Record<ClusterView['connection'], { dot: string; word: string }> = {
  idle: { dot: 'border border-muted', word: 'idle' },
  connecting: { dot: 'bg-running', word: 'connecting' },
  connected: { dot: 'bg-done', word: 'connected' },
  'needs-login': { dot: 'bg-held', word: 'needs a login' },
  unreachable: { dot: 'bg-failed', word: 'unreachable' },
};

export function ConnectionDot({ cluster }: { cluster: ClusterView }) {
  return <span className={`size-2 shrink-0 rounded-full ${connections[cluster.connection].dot}`} />;
}
