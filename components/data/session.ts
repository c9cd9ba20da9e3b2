import { type ResultOf, requestFor } from '@/server/model/api/calls';
import { createStore } from './store';

const storageKey = 'chunkwatch.token';

/** Undefined until the address and the storage have been read; null when there is no valid token. */
export const token = createStore<string | null | undefined>(undefined);

export function refuseToken(refused: string | null | undefined) {
  if (token.get() === refused) token.set(null);
}

/** Not through `call`, which would take a used code for a refused token and sign out. */
async function tradeCode(code: string): Promise<void> {
  const { method, path, json } = requestFor('POST /session', { body: { code } });
  const response = await fetch(path, { method, headers: { 'Content-Type': 'application/json' }, body: json });
  if (!response.ok) return;
  const session = (await response.json()) as ResultOf<'POST /session'>;
  localStorage.setItem(storageKey, session.token);
}

/** In development, React runs an effect twice, and a code works only once. */
const trades = new Map<string, Promise<void>>();

async function signIn(): Promise<void> {
  const code = new URLSearchParams(location.hash.slice(1)).get('code');
  if (code) {
    // If the trade fails, a token from an earlier visit may still be good.
    const trade = trades.get(code) ?? tradeCode(code).catch(() => undefined);
    trades.set(code, trade);
    await trade;
    trades.delete(code);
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
