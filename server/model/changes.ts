/** What differs between two versions of a run file, a line each. */
import type { Run, RunSpec } from './run';
import { formatDuration, formatSize } from './units';

function lineChanges(key: string, before: string, after: string): string[] {
  if (before.trimEnd() === after.trimEnd()) return [];
  const [old, fresh] = [before.trimEnd().split('\n'), after.trimEnd().split('\n')];
  const only = (lines: string[], others: string[], sign: string) =>
    lines.filter((line) => line !== '' && !others.includes(line)).map((line) => `  ${sign} ${line}`);
  return [`${key}:`, ...[...only(old, fresh, '-'), ...only(fresh, old, '+')].slice(0, 40)];
}

function shown(key: string, value: unknown): string {
  if (typeof value === 'number' && /Bytes$|Seconds$/.test(key))
    return (key.endsWith('Bytes') ? formatSize : formatDuration)(value);
  return value === null || value === undefined ? 'none' : typeof value === 'string' ? value : JSON.stringify(value);
}

function valueChanges(prefix: string, before: object, after: object): string[] {
  const [old, fresh] = [
    new Map<string, unknown>(Object.entries(before)),
    new Map<string, unknown>(Object.entries(after)),
  ];
  return [...new Set([...old.keys(), ...fresh.keys()])].flatMap((key) => {
    if (JSON.stringify(old.get(key)) === JSON.stringify(fresh.get(key))) return [];
    return `${prefix}${key.replace(/Bytes$|Seconds$/, '')}: ${shown(key, old.get(key))} → ${shown(key, fresh.get(key))}`;
  });
}

export const changedUploads = (before: RunSpec, after: RunSpec) =>
  after.upload.filter(({ to, digest }) => !before.upload.some((one) => one.to === to && one.digest === digest));

export function changesBetween(before: Run['spec'], after: Run['spec']): string[] {
  const rest = ({ name, directory, maxRunning, grouping, fetch, outputs, metrics }: RunSpec) => ({
    name,
    directory,
    maxRunning,
    grouping,
    fetch,
    outputs,
    metrics,
  });
  return [
    ...lineChanges('setup', before.setup, after.setup),
    ...lineChanges('command', before.command, after.command),
    ...changedUploads(before, after).map(
      ({ to }) => `upload: ${to} is ${before.upload.some((one) => one.to === to) ? 'changed' : 'new'}`,
    ),
    ...valueChanges('resources.', { ...before.resources, ...before.varying }, { ...after.resources, ...after.varying }),
    ...valueChanges('env.', Object.fromEntries(before.env), Object.fromEntries(after.env)),
    ...valueChanges('retry.', before.retry, after.retry),
    ...valueChanges('', rest(before), rest(after)),
  ];
}
