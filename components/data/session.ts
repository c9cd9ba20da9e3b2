import { tokenKey, tradeCode } from './early';
import { createStore } from './store';

/** Undefined until the address and the storage have been read; null when there is no valid token. */
export const token = createStore<string | null | undefined>(undefined);

export function refuseToken(refused: string | null | undefined) {
  if (token.get() === refused) token.set(null);
}

async function signIn(): Promise<void> {
  const code = new URLSearchParams(location.hash.slice(1)).get('code');
  await window.early?.over;
  if (code) {
    if (code !== window.early?.code) await tradeCode(code, tokenKey);
    history.replaceState(null, '', location.pathname + location.search);
  }
  token.set(localStorage.getItem(tokenKey));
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
