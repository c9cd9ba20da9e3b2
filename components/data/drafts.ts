/**
 * What has been typed and not yet sent. It outlasts its dialog, its page and a reload, and goes with the browser's tab.
 * A browser may write a tab's storage to disk, so a webhook's address is kept only in memory.
 */
import { useMemo, useSyncExternalStore } from 'react';
import { withoutWebhooks } from '@/server/model/notify/settings';
import { createStore } from './store';

type Drafts = Record<string, object | undefined>;

const storageKey = 'chunkwatch.drafts';

const withoutSecrets = (key: string, value: unknown) =>
  key === 'webhook' ? undefined : typeof value === 'string' ? withoutWebhooks(value) : value;

function stored(): Drafts {
  try {
    return JSON.parse(sessionStorage.getItem(storageKey) ?? '{}') as Drafts;
  } catch {
    // The pages are also drawn while they are built, where there is no storage.
    return {};
  }
}

const drafts = createStore(stored());

function keep(name: string, draft: object | undefined): void {
  drafts.set({ ...drafts.get(), [name]: draft });
  try {
    sessionStorage.setItem(storageKey, JSON.stringify(drafts.get(), withoutSecrets));
  } catch {
    // It is too large. An older text must not come back in its place.
    sessionStorage.removeItem(storageKey);
  }
}

/** `blank` has the fields as they are before anything is typed. `name` says what the form is about. */
export function useDraft<Fields extends object>(name: string, blank: Fields) {
  const read = () => drafts.get()[name] as Partial<Fields> | undefined;
  const typed = useSyncExternalStore(drafts.subscribe, read, () => undefined);
  return {
    fields: useMemo(() => ({ ...blank, ...typed }), [blank, typed]),
    /** Also what has been changed since the page was last drawn. */
    latest: (): Fields => ({ ...blank, ...read() }),
    change: (change: Partial<Fields>) => keep(name, { ...read(), ...change }),
    discard: () => keep(name, undefined),
  };
}
