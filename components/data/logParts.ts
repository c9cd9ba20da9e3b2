import type { LogView } from '@/server/model/api/views';

const keptBytes = 1024 ** 2;

/** Adds what the socket sent. A part that does not continue the log replaces it, and a long log loses its start. */
export function appendPart(parts: LogView[], part: LogView): LogView[] {
  if (parts.at(-1)?.to !== part.from) return [part];
  return [...parts.filter(({ to }) => to > part.to - keptBytes), part];
}

export function prependPart(parts: LogView[], part: LogView): LogView[] {
  return parts[0]?.from === part.to ? [part, ...parts] : parts;
}
