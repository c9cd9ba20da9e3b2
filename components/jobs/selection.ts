import { useState } from 'react';
import type { JobFilter, JobSelection } from '@/server/model/api/job-page';

type Keys = JobSelection['keys'];

/** What is ticked. It lapses when the filter changes, since it would then mean other jobs. */
export function useSelection(filter: JobFilter, keysShown: string[]) {
  const under = JSON.stringify(filter);
  const [last, setLast] = useState<{ under: string; keys: Keys }>({ under, keys: [] });
  if (last.under !== under) setLast({ under, keys: [] });
  const { keys } = last;
  const choose = (next: Keys) => setLast({ under, keys: next });
  const ticked = keys === 'all' ? keysShown : keys;
  const has = (key: string) => ticked.includes(key);
  return {
    value: keys.length > 0 ? { ...filter, keys } : null,
    isAll: keys === 'all',
    has,
    choose,
    toggle: (key: string) => choose(has(key) ? ticked.filter((one) => one !== key) : [...ticked, key]),
  };
}

export type Selection = ReturnType<typeof useSelection>;
