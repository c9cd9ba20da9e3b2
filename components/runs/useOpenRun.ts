import { useRouter } from 'next/navigation';
import type { RunView } from '@/server/model/api/views';
import { post } from '../data/api';
import { keys, refresh } from '../data/client';
import { runPath } from './describe';

/** Gives a function that posts to a route which makes a run, and then opens that run. */
export function useOpenRun() {
  const router = useRouter();
  return async (path: string, body?: object) => {
    const run = await post<RunView>(path, body);
    await refresh(keys.runs);
    router.push(runPath(run));
  };
}
