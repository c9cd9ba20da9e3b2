import type { ClusterView, JobCheckView } from '@/server/model/api/cluster-views';
import type { RunView } from '@/server/model/api/views';
import { followPresence } from './absence';
import { keys, queryClient, refresh } from './client';
import { takeIn } from './inbox';
import { dropRun, storeRun } from './runs';
import { refuseToken } from './session';
import { connection, socket } from './socket';
import { throttle } from './throttle';

/** Opens the socket, and keeps the runs and clusters in the cache current. */
export function connect(token: string): () => void {
  const onConnect = () => {
    if (connection.get() === 'down') void refresh();
    connection.set('up');
  };
  const onDisconnect = () => connection.set('down');
  const onError = (error: Error) => (error.message === 'unauthorized' ? refuseToken(token) : onDisconnect());
  const removed = new Set<string>();
  const onRun = (run: RunView) => {
    // An adopted run comes back under its id.
    removed.delete(run.id);
    takeIn(run.total, () => removed.has(run.id) || storeRun(run), run.id);
  };
  const onRemoved = (id: string) => {
    removed.add(id);
    dropRun(id);
  };
  const onClusters = (clusters: ClusterView[]) => void queryClient.setQueryData(keys.clusters, clusters);
  const onJobCheck = (check: JobCheckView) => {
    const queryKey = keys.jobCheck(check.cluster);
    // An answer that is on its way may be older.
    void queryClient.cancelQueries({ queryKey }).then(() => queryClient.setQueryData(queryKey, check));
  };

  socket()
    .on('connect', onConnect)
    .on('disconnect', (reason) => {
      onDisconnect();
      // socket.io does not come back by itself from a server that said goodbye.
      if (reason === 'io server disconnect') socket().connect();
    })
    .on('connect_error', onError)
    .on('run', onRun)
    .on('removed', onRemoved)
    .on('clusters', onClusters)
    .on('jobCheck', onJobCheck)
    .on('notify', () => void refresh(keys.notify))
    .on(
      'jobs',
      throttle(() => refresh(keys.jobs), 1000),
    )
    .connect();
  const stopFollowing = followPresence();

  return () => {
    stopFollowing();
    socket()
      .off('connect', onConnect)
      .off('disconnect')
      .off('connect_error')
      .off('run', onRun)
      .off('removed')
      .off('clusters')
      .off('jobCheck')
      .off('notify')
      .off('jobs');
    socket().disconnect();
    connection.set('opening');
  };
}
