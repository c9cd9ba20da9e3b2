import type { RunView } from '@/server/model/api/views';
import { keys, refresh } from '../data/client';
import { useGo } from '../shell/ServerDown';
import { runPath } from './describe';

/** Requests that have the same one start one run. */
export const newStartKey = () => crypto.getRandomValues(new Uint32Array(3)).join('-');

/** Gives a function that waits for a call which makes a run, and then opens that run. */
export function useOpenRun() {
  const go = useGo();
  return async (made: Promise<RunView>) => {
    const run = await made;
    await refresh(keys.runs);
    go(runPath(run));
  };
}
