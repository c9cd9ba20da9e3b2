/**
 * Where a job writes, in one form for all schedulers and all tasks of an array: an absolute path in which `{task}`,
 * `{lastDigit}`, `{rawId}`, `{host}`, `{shortHost}` and `{restarts}` are open. `{task:3}` has three digits at least.
 */
import type { Job } from './job';

/** Text that stands for itself in such a pattern. */
export const literally = (text: string) => text.replaceAll('{', '{{}');

export const inFolder = (folder: string, pattern: string) =>
  pattern.startsWith('/') ? pattern : `${literally(folder.replace(/\/$/, ''))}/${pattern.replace(/^(?:\.\/+)+/, '')}`;

const open = /\{(\{|task|lastDigit|rawId|host|shortHost|restarts)(?::(\d+))?\}/g;

type Started = Pick<Job, 'task' | 'node' | 'rawId' | 'host' | 'restarts'>;

/** Null where the path depends on what is not known, such as the node of a job that waits. */
export function pathOf(pattern: string, { task, node, rawId, host = node ?? undefined, restarts = 0 }: Started) {
  const values: Record<string, string | number | null | undefined> = {
    '{': '{',
    task,
    lastDigit: task === null ? null : task % 10,
    rawId,
    host,
    shortHost: host?.split('.')[0],
    restarts,
  };
  if ([...pattern.matchAll(open)].some(([, name = '']) => (values[name] ?? null) === null)) return null;
  return pattern.replace(open, (_, name: string, width = '0') => String(values[name]).padStart(Number(width), '0'));
}

export const pathsOf = (patterns: readonly string[], job: Started) => [
  ...new Set(patterns.flatMap((pattern) => pathOf(pattern, job) ?? [])),
];

export const namesTask = (pattern: string) => /\{task[:}]/.test(pattern);
export const namesRawId = (pattern: string) => /\{rawId[:}]/.test(pattern);
