import { useQuery } from '@tanstack/react-query';
import type { RunView } from '@/server/model/api/views';
import { call } from './api';
import { keys, queryClient } from './client';
import { earlyAnswer } from './early';
import { socket } from './socket';

function withRun(runs: RunView[], run: RunView): RunView[] {
  const position = runs.findIndex(({ id }) => id === run.id);
  return position < 0 ? [run, ...runs] : runs.with(position, run);
}

export function storeRun(run: RunView) {
  queryClient.setQueryData<RunView[]>(keys.runs, (runs) => runs && withRun(runs, run));
}

export function dropRun(run: string) {
  queryClient.setQueryData<RunView[]>(keys.runs, (runs) => runs?.filter(({ id }) => id !== run));
}

async function loadRuns(): Promise<RunView[]> {
  const meanwhile: RunView[] = [];
  const keep = (run: RunView) => void meanwhile.push(run);
  socket().on('run', keep);
  try {
    const runs = await call('GET /runs');
    return meanwhile.reduce(withRun, runs);
  } finally {
    socket().off('run', keep);
  }
}

/** Newest first. */
export function useRuns() {
  return useQuery({ queryKey: keys.runs, queryFn: loadRuns, placeholderData: earlyAnswer('GET /runs') });
}

export function useClusters() {
  return useQuery({
    queryKey: keys.clusters,
    queryFn: () => call('GET /clusters'),
    placeholderData: earlyAnswer('GET /clusters'),
  });
}
