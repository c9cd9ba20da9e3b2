import { useQuery } from '@tanstack/react-query';
import { useEffect } from 'react';
import type { GridChange } from '@/server/model/api/messages';
import type { RunView } from '@/server/model/api/views';
import { call } from './api';
import { keys, queryClient, refresh } from './client';
import { applyChanges, decodeGrid, type Grid } from './grid';
import { takeIn } from './inbox';
import { socket, whenConnected } from './socket';
import { throttle } from './throttle';

const detailsPauseMs = 1000;
const chartsPauseMs = 3000;

async function loadGrid(run: string): Promise<Grid> {
  const meanwhile: GridChange[] = [];
  const keep = (change: GridChange) => void (change.run === run && meanwhile.push(change));
  socket().on('grid', keep);
  try {
    const snapshot = decodeGrid(await call('GET /runs/{id}/grid', { params: { id: run } }));
    return applyChanges(snapshot, meanwhile) ?? (await loadGrid(run));
  } finally {
    socket().off('grid', keep);
  }
}

function storeChange(change: GridChange) {
  const key = keys.grid(change.run);
  const state = queryClient.getQueryState<Grid>(key);
  if (state?.fetchStatus === 'fetching') return;
  const changed = state?.data && applyChanges(state.data, [change]);
  if (changed) queryClient.setQueryData(key, changed);
  else void refresh(key);
}

function watch(run: string): () => void {
  const refreshDetails = throttle(() => refresh(keys.details(run)), detailsPauseMs);
  const refreshCharts = throttle(() => refresh(keys.charts(run)), chartsPauseMs);
  const size = () => queryClient.getQueryData<Grid>(keys.grid(run))?.cells.length ?? 0;
  const onGrid = (change: GridChange) => change.run === run && takeIn(size(), () => storeChange(change));
  // It follows every change of a cell, and also tells of what changes no cell, such as a fetched output.
  const onRun = ({ id, total }: RunView) => {
    if (id !== run) return;
    takeIn(total, refreshDetails);
    takeIn(total, refreshCharts);
  };

  socket().on('grid', onGrid).on('run', onRun);
  const stopAsking = whenConnected(() => socket().emit('watch', run));
  return () => {
    stopAsking();
    socket().off('grid', onGrid).off('run', onRun).emit('watch', null);
  };
}

/** A run's cells. While it is in use, the queries in `details.ts` stay current too. */
export function useLiveGrid(run: string) {
  // Before the query, so that no change falls between the snapshot and the first message.
  useEffect(() => watch(run), [run]);
  return useQuery({ queryKey: keys.grid(run), queryFn: () => loadGrid(run), structuralSharing: false });
}
