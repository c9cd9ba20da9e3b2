import { refuseToken, token } from './session';

type Query = Record<string, string | number | null | undefined>;

async function request<T>(path: string, method: string, body?: object): Promise<T> {
  const sentToken = token.get();
  const response = await fetch(`/api${path}`, {
    method,
    headers: { Authorization: `Bearer ${sentToken}`, ...(body && { 'Content-Type': 'application/json' }) },
    body: body && JSON.stringify(body),
  }).catch(() => {
    throw new Error('The chunkwatch server does not answer. Start it again with the command "chunkwatch".');
  });
  if (response.ok) return (await response.json()) as T;
  if (response.status === 401) refuseToken(sentToken);
  const answer = (await response.json().catch(() => null)) as { error?: { message: string } } | null;
  throw new Error(answer?.error?.message ?? `The server answered with status ${response.status}.`);
}

export function get<T>(path: string, query: Query = {}): Promise<T> {
  const given = Object.entries(query).flatMap(([name, value]) => (value == null ? [] : [[name, String(value)]]));
  return request(given.length > 0 ? `${path}?${new URLSearchParams(given)}` : path, 'GET');
}

export function post<T>(path: string, body?: object): Promise<T> {
  return request(path, 'POST', body);
}
