import { createStore } from './store';

const storageKey = 'chunkwatch.token';

/** Undefined until the address and the storage have been read; null when there is no valid token. */
export const token = createStore<string | null | undefined>(undefined);

export function refuseToken(refused: string | null | undefined) {
  if (token.get() === refused) token.set(null);
}

async function tradeCode(code: string): Promise<void> {
  const response = await fetch('/api/session', {
    method: 'POST',
    headers: { 'Content-Type': 'application/json' },
    body: JSON.stringify({ code }),
  });
  if (response.ok) localStorage.setItem(storageKey, ((await response.json()) as { token: string }).token);
}

async function signIn(): Promise<void> {
  const code = new URLSearchParams(location.hash.slice(1)).get('code');
  if (code) {
    // If the trade fails, a token from an earlier visit may still be good.
    await tradeCode(code).catch(() => undefined);
    history.replaceState(null, '', location.pathname + location.search);
  }
  token.set(localStorage.getItem(storageKey));
}

/** Signs in now, and again when a new address is pasted into this tab or another. */
export function keepSignedIn(): () => void {
  const listener = () => void signIn();
  listener();
  addEventListener('hashchange', listener);
  addEventListener('storage', listener);
  return () => {
    removeEventListener('hashchange', listener);
    removeEventListener('storage', listener);
  };
}
