import { useEffect } from 'react';
import type { RunView } from '@/server/model/api/views';
import { membersOf } from '../steps/members';
import { keys, refresh } from './client';
import { takeIn } from './inbox';
import { socket } from './socket';
import { throttle } from './throttle';

const detailsPauseMs = 1000;
const chartsPauseMs = 3000;

function follow(whole: string): () => void {
  let ids = new Set<string>();
  const refresher = (keyOf: (run: string) => string[], pauseMs: number) =>
    throttle(async () => void (await Promise.all([...ids].map((id) => refresh(keyOf(id))))), pauseMs);
  const refreshDetails = refresher(keys.details, detailsPauseMs);
  const refreshCharts = refresher(keys.charts, chartsPauseMs);
  // It follows every change of a cell, and also tells of what changes no cell, such as a fetched output.
  const onRun = (run: RunView) => {
    if (run.id !== whole) return;
    ids = new Set([run, ...membersOf(run)].map(({ id }) => id));
    takeIn(run.total, refreshDetails);
    takeIn(run.total, refreshCharts);
  };
  socket().on('run', onRun);
  return () => void socket().off('run', onRun);
}

/** Keeps the queries in `details.ts` current, for a run and each of its steps. */
export function useLiveDetails(whole: string): void {
  useEffect(() => follow(whole), [whole]);
}
