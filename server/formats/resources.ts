import { keysIn } from '../model/run/keys';
import { type Axis, placeholder, totalChunks } from '../model/run/axes';
import { messageOf } from '../model/errors';
import { axesNamedIn, contradictionIn, resourceReaders, variedFor } from '../model/run/resources';
import { defaultRetry, type RetryPolicy } from '../model/run/retry-policy';
import type { Resources, Varying } from '../model/run/run';
import type { Asked } from '../model/run/directives';
import { parseDuration, parseSize } from '../model/units';
import { checkAxisName } from './run-axes';
import type { Field } from './yaml-field';

/** Text in which every `{name}` is an axis or a column. */
export function readTemplate(field: Field, axes: readonly Axis[], example: string): string {
  const text = field.text(example);
  for (const [, name = ''] of text.matchAll(placeholder)) checkAxisName(field, name, axes, `Example: ${example}`);
  return text;
}

/** Every chunk's request is checked now, so that none is refused halfway through the run. */
function checkEveryChunk(field: Field, resources: Resources, varying: Varying, axes: readonly Axis[]): void {
  const used = axesNamedIn(varying, axes);
  for (let chunk = 1; chunk <= totalChunks(used); chunk++) {
    let problem: string | null;
    try {
      problem = contradictionIn(variedFor(resources, varying, used, chunk));
    } catch (error) {
      problem = messageOf(error);
    }
    if (problem) field.fail(used.length === 1 ? `at ${used[0]?.name} number ${chunk}, ${problem}` : problem);
  }
}

export const resourceKeys = (field: Field | undefined) =>
  field?.keys<string>(keysIn('resources'), 'resources: {memory: 2G, time: 30m}') ?? {};

const overruled: Record<string, (keyof Asked)[] | undefined> = {
  memory: ['memoryBytes', 'memoryHardBytes'],
  memoryHard: ['memoryBytes', 'memoryHardBytes'],
  time: ['timeSeconds', 'timeSoftSeconds'],
  timeSoft: ['timeSoftSeconds'],
};

/** Those for which the file has a key of its own. */
export const typedResources = (field: Field | undefined) =>
  Object.keys(resourceKeys(field)).flatMap((key) => overruled[key] ?? (key as keyof Asked));

export function readResources(field: Field | undefined, defaults: Resources, axes: readonly Axis[] = []) {
  const { extra, ...keys } = resourceKeys(field);
  let resources = defaults;
  const varying: Varying = {};
  for (const [key, read] of Object.entries(resourceReaders)) {
    const value = keys[key];
    if (!value) continue;
    const example = `${key}: "{column}"`;
    if (key === 'hosts' && value.isList)
      resources = { ...resources, hosts: value.list().flatMap((host) => host.parsed(read, example).hosts ?? []) };
    else if (value.text(example).includes('{')) varying[key] = readTemplate(value, axes, example);
    else resources = { ...resources, ...value.parsed(read, example) };
  }
  const flags = extra
    ?.list()
    .map((flag) => flag.matching(/^-[^\p{Cc}]+$/u, 'is not one line that starts with a flag', 'extra: ["-P climate"]'));
  resources = { ...resources, extra: flags ?? defaults.extra };
  if (field) checkEveryChunk(field, resources, varying, axes);
  return { resources, varying };
}

export function readRetry(field: Field | undefined): RetryPolicy {
  const keys = field?.keys(keysIn('retry'), 'retry: {memory: [4G, 8G], exit: 1}') ?? {};
  const ladder = (rungs: Field | undefined, parse: (text: string) => number, example: string) =>
    rungs
      ?.list()
      .map((rung) => rung.parsed(parse, example))
      .sort((a, b) => a - b);
  const times = (key: 'continue' | 'node' | 'exit' | 'holdAfter', most: number) => {
    const value = keys[key];
    return value && (value.text(`${key}: 2`) === '0' ? 0 : value.count(`${key}: 2`, most));
  };
  return {
    memory: ladder(keys.memory, parseSize, 'memory: [4G, 8G]') ?? defaultRetry.memory,
    time: ladder(keys.time, parseDuration, 'time: [1h, 4h]') ?? defaultRetry.time,
    continue: times('continue', 1000) || undefined,
    node: times('node', 100) ?? defaultRetry.node,
    exit: times('exit', 100) ?? defaultRetry.exit,
    memoryPercent: keys.memoryPercent?.count('memoryPercent: 95', 100) ?? defaultRetry.memoryPercent,
    memoryPatterns:
      keys.memoryPatterns
        ?.list()
        .map((text) => text.matching(/^.*\S.*$/, 'is not one line of text', 'memoryPatterns: ["heap is full"]')) ?? [],
    learn: keys.learn?.oneOf(['true', 'false']) !== 'false',
    holdAfter: times('holdAfter', 1_000_000) ?? defaultRetry.holdAfter,
  };
}
