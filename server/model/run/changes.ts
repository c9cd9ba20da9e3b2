/** What differs between two versions of a run file, a line each. */
import { channels } from '../notify/settings';
import type { Run, RunSpec } from './run';
import { firstFew } from '../text';
import { formatDuration, formatSize } from '../units';

export function lineChanges(key: string, before: string, after: string): string[] {
  if (before.trimEnd() === after.trimEnd()) return [];
  const old = before.trimEnd().split('\n');
  const fresh = after.trimEnd().split('\n');
  const unshared = (lines: string[], others: string[], sign: string) =>
    firstFew(
      lines.filter((line) => line !== '' && !others.includes(line)),
      20,
    ).map((line) => `  ${sign} ${line}`);
  const changed = [...unshared(old, fresh, '-'), ...unshared(fresh, old, '+')];
  return changed.length > 0 ? [`${key}:`, ...changed] : [`${key}: the same lines, in another order, number or spacing`];
}

function shown(key: string, value: unknown): string {
  if (typeof value === 'number' && /Bytes$|Seconds$/.test(key))
    return (key.endsWith('Bytes') ? formatSize : formatDuration)(value);
  return value === null || value === undefined ? 'none' : typeof value === 'string' ? value : JSON.stringify(value);
}

function valueChanges(prefix: string, before: object, after: object): string[] {
  const old = new Map<string, unknown>(Object.entries(before));
  const fresh = new Map<string, unknown>(Object.entries(after));
  return [...new Set([...old.keys(), ...fresh.keys()])].flatMap((key) => {
    if (JSON.stringify(old.get(key)) === JSON.stringify(fresh.get(key))) return [];
    return `${prefix}${key.replace(/Bytes$|Seconds$/, '')}: ${shown(key, old.get(key))} → ${shown(key, fresh.get(key))}`;
  });
}

/** Reads back what a line of changes says was there before: a line of a script, or a key's value. */
export function replacedIn(change: string): { name: string; text: string }[] {
  const [, name = '', text] = /^(?: {2}- |(?:env\.)?(\S+): (?=.* → ))(.*?)(?: → |$)/s.exec(change) ?? [];
  return text === undefined ? [] : [{ name, text }];
}

export const changedUploads = (before: RunSpec, after: RunSpec) =>
  after.upload.filter(({ to, digest }) => !before.upload.some((one) => one.to === to && one.digest === digest));

/** Their order counts too, since it numbers them in a job. */
const keysOfOutputs = ({ outputs }: RunSpec) => ({
  names: outputs.map(({ name }) => name).join(', ') || null,
  ...Object.fromEntries(
    outputs.flatMap(({ name, ...keys }) =>
      Object.entries(keys).flatMap(([key, value]) => (value === null ? [] : [[`${name}.${key}`, value] as const])),
    ),
  ),
});

/** With no values: a webhook's address is a secret, and a command may hold one. */
export const notifyChanges = ({ notify: before = {} }: RunSpec, { notify: after = {} }: RunSpec) =>
  channels
    .filter((key) => JSON.stringify(before[key]) !== JSON.stringify(after[key]))
    .map(
      (key) => `notify.${key}: ${before[key] === undefined ? 'new' : after[key] === undefined ? 'removed' : 'changed'}`,
    );

export function changesBetween(before: Run['spec'], after: Run['spec']): string[] {
  const rest = ({ name, step, directory, maxRunning, grouping, resources, fetch, metrics }: RunSpec) => ({
    name,
    after: step?.after,
    directory,
    maxRunning,
    grouping,
    atOnce: resources.atOnce,
    fetch,
    metrics,
  });
  const asked = ({ resources, varying }: RunSpec) => ({ ...resources, ...varying, atOnce: undefined });
  return [
    ...lineChanges('setupOnce', before.setupOnce ?? '', after.setupOnce ?? ''),
    ...lineChanges('setup', before.setup, after.setup),
    ...lineChanges(after.script ? 'script' : 'command', before.command, after.command),
    ...changedUploads(before, after).map(
      ({ to }) => `upload: ${to} is ${before.upload.some((one) => one.to === to) ? 'changed' : 'new'}`,
    ),
    ...valueChanges('resources.', asked(before), asked(after)),
    ...valueChanges('script.', before.script ?? {}, after.script ?? {}),
    ...valueChanges('env.', Object.fromEntries(before.env), Object.fromEntries(after.env)),
    ...valueChanges('retry.', before.retry, after.retry),
    ...valueChanges('outputs.', keysOfOutputs(before), keysOfOutputs(after)),
    ...valueChanges('', rest(before), rest(after)),
  ];
}
