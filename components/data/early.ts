/**
 * The first requests, which the HTML makes while the scripts are still on their way. Their answers are older than the
 * socket, so they only stand in until the page has asked again.
 */
import { type CallArguments, type ResultOf, type RouteName, requestFor } from '@/server/model/api/calls';

declare global {
  interface Window {
    /** `answers` are by path. `over` also means that the address's code has been traded. */
    early?: { code: string | null; answers: Map<string, unknown>; over: Promise<unknown> };
  }
}

export const tokenKey = 'chunkwatch.token';

/** Not through `call`, which would take a used code for a refused token and sign out. */
export async function tradeCode(code: string, key: string): Promise<void> {
  const request = { method: 'POST', headers: { 'Content-Type': 'application/json' }, body: JSON.stringify({ code }) };
  try {
    const response = await fetch('/api/session', request);
    if (response.ok) localStorage.setItem(key, ((await response.json()) as ResultOf<'POST /session'>).token);
  } catch {
    // A token from an earlier visit may still be good.
  }
}

function askEarly(trade: typeof tradeCode, key: string) {
  const code = new URLSearchParams(location.hash.slice(1)).get('code');
  const answers = new Map<string, unknown>();
  const ask = async (path: string) => {
    const response = await fetch(path, { headers: { Authorization: `Bearer ${localStorage.getItem(key)}` } });
    if (response.ok) answers.set(path, await response.json());
  };
  const askAll = async () => {
    if (code) await trade(code, key);
    if (!localStorage.getItem(key) || !/^\/runs\/(?!new$)/.test(location.pathname)) return;
    await Promise.all([ask('/api/runs'), ask('/api/clusters')]);
    const runs = answers.get('/api/runs') as ResultOf<'GET /runs'> | undefined;
    const run = runs?.find(({ id, steps }) => !steps && location.pathname === `/runs/${id}`);
    if (!run) return;
    // Failures stand above the grid, and would push it down if they came later. They can be slow, though.
    const failures = run.counts.failed > 0 && ask(`/api/runs/${run.id}/failures`).catch(() => {});
    await ask(`/api/runs/${run.id}/grid`);
    await Promise.race([failures, new Promise((resolve) => setTimeout(resolve, 200))]);
  };
  window.early = { code, answers, over: askAll().catch(() => {}) };
  // A page's first date or number loads the browser's tables, which is best done while it only waits.
  setTimeout(() => [new Date().toLocaleString('en-GB'), (0).toLocaleString('en')]);
}

/** Those two functions go into the HTML as text, so they can use nothing else of this or any module. */
export const earlyScript = () => `(${askEarly.toString()})(${tradeCode.toString()},"${tokenKey}")`;

const answers = () => (typeof window === 'undefined' ? undefined : window.early?.answers);

export function earlyAnswer<Name extends RouteName>(name: Name, ...input: CallArguments<Name>) {
  return answers()?.get(requestFor(name, ...input).path) as ResultOf<Name> | undefined;
}

export const dropEarlyAnswer = (path: string) => void answers()?.delete(path);
