/** Reads typed resources, and works out what one chunk asks for. */
import { type Axis, filledIn, membersOf, placeholder, withoutGrowth } from './axes';
import { badInput } from '../errors';
import type { Resources, Varying } from './run';
import { parseDuration, parseSize } from '../units';

/** Goes into a scheduler's directives, where nothing can be quoted. */
export const directiveWord = /^\w[\w.,@*+:/-]*$/;

function word(text: string, what: string, example: string): string {
  if (directiveWord.test(text)) return text;
  throw badInput(`${JSON.stringify(text.slice(0, 80))} is not ${what}. Example: ${example}`);
}

/** Zero, where it is allowed, asks for none. */
function count(text: string, example: string, least = 1): number | null {
  if (/^\d{1,6}$/.test(text) && Number(text) >= least) return Number(text) || null;
  throw badInput(
    `${JSON.stringify(text.slice(0, 80))} is not a whole number from ${least} to 999,999. Example: ${example}`,
  );
}

/** By the keys of a run file. */
export const resourceReaders: Record<string, (text: string) => Partial<Resources>> = {
  cores: (text) => ({ cores: count(text, 'cores: 4') }),
  tasks: (text) => ({ tasks: count(text, 'tasks: 64') }),
  nodes: (text) => ({ nodes: count(text, 'nodes: 2') }),
  gpus: (text) => ({ gpus: count(text, 'gpus: 1', 0) }),
  memory: (text) => ({ memoryBytes: parseSize(text) }),
  memoryHard: (text) => ({ memoryHardBytes: parseSize(text) }),
  time: (text) => ({ timeSeconds: parseDuration(text) }),
  timeSoft: (text) => ({ timeSoftSeconds: parseDuration(text) }),
  queue: (text) => ({ queue: word(text, "a queue's name", 'queue: short') }),
  account: (text) => ({ account: word(text, "an account's name", 'account: climate') }),
  hosts: (text) => ({ hosts: text.split(/[\s,]+/).map((host) => word(host, "a host's name", 'hosts: [n01, n02]')) }),
};

/** The axes along which the request differs. */
export function axesNamedIn(varying: Varying, axes: readonly Axis[]): Axis[] {
  const named = [...Object.values(varying).join().matchAll(placeholder)].map(([, name]) => name);
  return withoutGrowth(axes).filter((axis) => membersOf(axis).some(({ name }) => named.includes(name)));
}

export function variedFor(resources: Resources, varying: Varying, axes: readonly Axis[], chunk: number): Resources {
  let result = resources;
  for (const [key, template] of Object.entries(varying)) {
    result = { ...result, ...resourceReaders[key]?.(filledIn(template, axes, chunk).trim()) };
  }
  return result;
}

type Layout = Pick<Resources, 'cores' | 'tasks' | 'nodes'>;

/** Cores in all. */
export const slotsOf = ({ cores, tasks, nodes }: Layout) => (cores ?? 1) * (tasks ?? nodes ?? 1);

export const slotsPerNode = (layout: Layout) => Math.ceil(slotsOf(layout) / (layout.nodes ?? 1));

/** What cannot be asked of any scheduler. */
export function contradictionIn({
  memoryBytes,
  memoryHardBytes,
  timeSeconds,
  timeSoftSeconds,
  tasks,
  nodes,
}: Resources): string | null {
  if ((memoryHardBytes ?? Infinity) < (memoryBytes ?? 0))
    return 'memoryHard is below memory. Example: {memory: 2G, memoryHard: 3G}';
  if ((timeSoftSeconds ?? 0) > (timeSeconds ?? Infinity))
    return 'timeSoft is above time. Example: {time: 1h, timeSoft: 55m}';
  return (tasks ?? Infinity) < (nodes ?? 0) ? 'there are fewer tasks than nodes. Example: {tasks: 64, nodes: 2}' : null;
}

/** Null leaves that resource as it is. */
export type Request = Pick<Resources, 'memoryBytes' | 'timeSeconds' | 'atOnce'>;

export const limits = ['memoryBytes', 'timeSeconds'] as const;

export const noRequest: Request = { memoryBytes: null, timeSeconds: null };

/** `base`, but with each amount that `change` gives. */
export function overlaid(base: Request, change: Request): Request {
  const atOnce = change.atOnce ?? base.atOnce;
  return {
    memoryBytes: change.memoryBytes ?? base.memoryBytes,
    timeSeconds: change.timeSeconds ?? base.timeSeconds,
    ...(atOnce && { atOnce }),
  };
}

/** The hard limit of memory keeps its ratio, and the warning of time its lead. */
export function withRequest(resources: Resources, request: Request): Resources {
  const { memoryBytes, memoryHardBytes, timeSeconds, timeSoftSeconds } = resources;
  const { memoryBytes: memory, timeSeconds: time, atOnce } = overlaid(resources, request);
  if (memory === memoryBytes && time === timeSeconds && atOnce === resources.atOnce) return resources;
  const hard = memoryHardBytes && memory && Math.ceil((memoryHardBytes * memory) / (memoryBytes ?? memoryHardBytes));
  const soft = timeSoftSeconds && time && timeSeconds && Math.max(time / 2, time - timeSeconds + timeSoftSeconds);
  return {
    ...resources,
    memoryBytes: memory,
    memoryHardBytes: hard ?? memoryHardBytes,
    timeSeconds: time,
    timeSoftSeconds: soft ?? timeSoftSeconds,
    ...(atOnce && { atOnce }),
  };
}
