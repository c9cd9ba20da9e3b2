/** Which keys of a run file hold for each of its steps. */
import { type KeyIn, keysIn } from '../model/run/keys';
import { mergeNameOf } from '../model/steps/names';
import { inStepOrder } from '../model/steps/order';
import { didYouMean } from '../model/text';
import { smallest } from './run-work';
import type { Field } from './yaml-field';

export type Keys = Partial<Record<KeyIn<'top'> | KeyIn<'step'>, Field>>;

/** A step, or the whole of a run file that has none. */
export interface Part {
  /** Empty without steps. */
  name: string;
  field: Field;
  keys: Keys;
  /** Those of the top, and its own. */
  uploads: Field[];
  /** The steps and merges that it waits for, each with the place that says so. */
  after: Map<string, Field>;
}

const maxSteps = 100;
const example = '\n  steps:\n    align: {command: ./align.sh}\n    sum: {after: align, each: [], command: ./sum.sh}';

const addedTo = ['axes', 'resources', 'env', 'retry', 'mergeResources'] as const;
/** One of each such set in a step stands for all of it. */
const alternatives = [
  ['command', 'script', 'lines'],
  ['groupBy', 'jobs'],
] as const;

function withDefaults(own: Keys, top: Keys): Keys {
  const keys = { ...top };
  for (const set of alternatives) if (set.some((key) => own[key])) for (const key of set) delete keys[key];
  if (own.command ?? own.lines) delete keys.args;
  Object.assign(keys, own);
  for (const key of addedTo) if (own[key] && top[key]) keys[key] = own[key].over(top[key]);
  return keys;
}

function keysOf(field: Field, place: 'top' | 'step', example: string): Keys {
  // Such a key is spelt well, and has lost its indentation or its heading.
  for (const [typed, value] of field.entries(example)) {
    const heading = (['resources', 'retry'] as const).find((one) => keysIn(one).some((key) => key === typed));
    if (heading) value.fail(`this key belongs under "${heading}". Example: ${heading}: {${typed}: …}`);
  }
  return field.keys(keysIn(place), example);
}

export function unknownStep(typed: string, names: readonly string[]): string {
  return `there is no step "${typed.slice(0, 60)}".${didYouMean(typed, names)} The steps are: ${names.join(', ')}.`;
}

function readSteps(steps: Field, top: Keys): Part[] {
  const entries = steps.entries(example);
  if (entries.length === 0 || entries.length > maxSteps) steps.fail(`give 1 to ${maxSteps} steps. Example:${example}`);
  const names = entries.map(([name]) => name);
  const parts = entries.map(([name, field]): Part => {
    if (!/^[\p{L}\p{N}_][\p{L}\p{N}_-]{0,49}$/u.test(name))
      field.fail("a step's name has up to 50 letters, digits, - and _. Example: align");
    if (names.some((other) => other !== name && other.toLowerCase() === name.toLowerCase()))
      field.fail('another step has this name, but for its case. Rename one of them.');
    const own = keysOf(field, 'step', example);
    const after = (own.after?.list() ?? []).flatMap((item): [string, Field][] => {
      const typed = item.text('after: [align, index]');
      if (/[\s,]/.test(typed))
        item.fail(`several steps need brackets. Example: after: [${typed.split(/[\s,]+/).join(', ')}]`);
      const step =
        names.find((one) => typed === one || typed === mergeNameOf(one)) ?? item.fail(unknownStep(typed, names));
      return [
        [step, item],
        [typed, item],
      ];
    });
    const ownAxes = own.axes?.entries(example).map(([axis]) => axis) ?? [];
    const unused = ownAxes.find((axis) => own.each?.list().every((item) => item.text('each: [lon]') !== axis));
    if (unused) own.each?.fail(`it leaves out this step's own axis "${unused}". Add that here, or remove it.`);
    const uploads = [top.upload, own.upload].flatMap((upload) => upload?.list() ?? []);
    return { name, field, keys: withDefaults(own, top), uploads, after: new Map(after) };
  });
  return inStepOrder(
    parts,
    ({ after }) => parts.filter(({ name }) => after.has(name)),
    (circle) => {
      const [first] = circle;
      const last = circle.at(-1) ?? first;
      const turns = [last, ...circle].map(({ name }) => name).join(' after ');
      return (last.after.get(first.name) ?? last.field).fail(
        `the steps wait in a circle: ${turns}. Remove one "after".`,
      );
    },
  );
}

/** Each part comes after those that it waits for. */
export function partsOf(root: Field): { top: Keys; parts: Part[] } {
  const top: Keys = keysOf(root, 'top', smallest);
  if (!top.name && (top.steps || (!top.script && !top.lines))) root.fail(`"name" is missing. Example:${smallest}`);
  if (top.steps) return { top, parts: readSteps(top.steps, top) };
  return { top, parts: [{ name: '', field: root, keys: top, uploads: top.upload?.list() ?? [], after: new Map() }] };
}
