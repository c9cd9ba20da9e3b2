import { useRouter } from 'next/navigation';
import type { RunView } from '@/server/model/api/views';
import { keys, refresh } from '../data/client';
import { runPath } from './describe';

/** Gives a function that waits for a call which makes a run, and then opens that run. */
export function useOpenRun() {
  const router = useRouter();
  return async (made: Promise<RunView>) => {
    const run = await made;
    await refresh(keys.runs);
    router.push(runPath(run));
  };
}
