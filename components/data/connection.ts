import type { ClusterView } from '@/server/model/cluster-views';
import { keys, queryClient, refresh } from './client';
import { dropRun, storeRun } from './runs';
import { refuseToken } from './session';
import { socket } from './socket';
import { createStore } from './store';
import { throttle } from './throttle';

export const connection = createStore<'opening' | 'up' | 'down'>('opening');

/** Opens the socket, and keeps the runs and clusters in the cache current. */
export function connect(token: string): () => void {
  const onConnect = () => {
    if (connection.get() === 'down') void refresh();
    connection.set('up');
  };
  const onDisconnect = () => connection.set('down');
  const onError = (error: Error) => (error.message === 'unauthorized' ? refuseToken(token) : onDisconnect());
  const onClusters = (clusters: ClusterView[]) => void queryClient.setQueryData(keys.clusters, clusters);

  socket()
    .on('connect', onConnect)
    .on('disconnect', (reason) => {
      onDisconnect();
      // socket.io does not come back by itself from a server that said goodbye.
      if (reason === 'io server disconnect') socket().connect();
    })
    .on('connect_error', onError)
    .on('run', storeRun)
    .on('removed', dropRun)
    .on('clusters', onClusters)
    .on(
      'jobs',
      throttle(() => refresh(keys.jobs), 1000),
    )
    .connect();

  return () => {
    socket()
      .off('connect', onConnect)
      .off('disconnect')
      .off('connect_error')
      .off('run', storeRun)
      .off('removed')
      .off('clusters')
      .off('jobs');
    socket().disconnect();
    connection.set('opening');
  };
}
