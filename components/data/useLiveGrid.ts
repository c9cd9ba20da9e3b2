import { useQuery } from '@tanstack/react-query';
import { useEffect, useMemo } from 'react';
import type { GridChange } from '@/server/model/api/messages';
import { call } from './api';
import { keys, queryClient, refresh } from './client';
import { earlyAnswer } from './early';
import { applyChanges, decodeGrid, type Grid } from './grid';
import { takeIn } from './inbox';
import { socket, whenConnected } from './socket';

export type LiveGrid = Grid & { run: string };

async function loadGrid(run: string): Promise<LiveGrid> {
  const meanwhile: GridChange[] = [];
  const keep = (change: GridChange) => void (change.run === run && meanwhile.push(change));
  socket().on('grid', keep);
  try {
    const snapshot = decodeGrid(await call('GET /runs/{id}/grid', { params: { id: run } }));
    const grid = applyChanges(snapshot, meanwhile);
    return grid ? { ...grid, run } : await loadGrid(run);
  } finally {
    socket().off('grid', keep);
  }
}

function storeChanges(run: string, changes: GridChange[]) {
  const key = keys.grid(run);
  const state = queryClient.getQueryState<Grid>(key);
  if (state?.fetchStatus === 'fetching') return;
  const changed = state?.data && applyChanges(state.data, changes);
  if (changed) queryClient.setQueryData<LiveGrid>(key, { ...changed, run });
  else void refresh(key);
}

function watch(run: string): () => void {
  const size = () => queryClient.getQueryData<Grid>(keys.grid(run))?.cells.length ?? 0;
  const changes: GridChange[] = [];
  const store = () => storeChanges(run, changes.splice(0));
  const onGrid = (change: GridChange) => {
    if (change.run !== run) return;
    changes.push(change);
    takeIn(size(), store);
  };

  socket().on('grid', onGrid);
  const stopAsking = whenConnected(() => socket().emit('watch', run));
  return () => {
    stopAsking();
    socket().off('grid', onGrid).emit('watch', null);
  };
}

/** The cells of a run or a step. Until those of another have come, it gives the last one's. */
export function useLiveGrid(run: string) {
  // Before the query, so that no change falls between the snapshot and the first message.
  useEffect(() => watch(run), [run]);
  const early = useMemo(() => {
    const snapshot = earlyAnswer('GET /runs/{id}/grid', { params: { id: run } });
    return snapshot && { ...decodeGrid(snapshot), run };
  }, [run]);
  return useQuery({
    queryKey: keys.grid(run),
    queryFn: () => loadGrid(run),
    structuralSharing: false,
    placeholderData: (last) => last ?? early,
  });
}
