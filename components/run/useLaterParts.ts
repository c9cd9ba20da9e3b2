/** Not by next/dynamic, with which even a part that has arrived would first show as loading. */
import { useEffect } from 'react';
import { createStore, useStore } from '../data/store';
import type * as laterParts from './laterParts';

const afterFirstScreenMs = 500;

const outcome = createStore<{ parts?: typeof laterParts; error?: Error }>({});

function load() {
  if (outcome.get().parts) return;
  import('./laterParts').then(
    (parts) => outcome.set({ parts }),
    (error: Error) => outcome.set({ error }),
  );
}

/** Undefined until they have arrived. They are fetched soon in any case, so that they open also while the server is down. */
export function useLaterParts(areNeeded: boolean) {
  const { parts, error } = useStore(outcome);
  useEffect(() => {
    if (areNeeded) return load();
    const timer = setTimeout(load, afterFirstScreenMs);
    return () => clearTimeout(timer);
  }, [areNeeded]);
  if (error && areNeeded) throw error;
  return parts;
}
