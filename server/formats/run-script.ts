/** What a batch script's directives mean for its run. The keys of the run file overrule them. */
import { isDeepStrictEqual } from 'node:util';
import { badInput } from '../model/errors';
import { type Axis, membersOf, type PlainAxis, totalChunks } from '../model/run/axes';
import { noResources, type Resources } from '../model/run/run';
import type { Script } from '../model/run/script';
import type { Asked, Directive, PassedOn } from '../model/run/directives';
import { firstFew } from '../model/text';
import type { ScriptReading, WorkFile } from './run-work';
import { readResources, resourceKeys, typedResources } from './resources';
import type { Field } from './yaml-field';

type ScriptFile = WorkFile & { script: ScriptReading };
type ScriptKeys = Partial<Record<'args' | 'directory' | 'axes' | 'table' | 'resources', Field>>;

const about = ({ name, script }: ScriptFile, { line, option }: Directive, problem: string) =>
  `${line > 0 ? `${name}:${line}` : 'A default option'}: ${script.prefix} ${option}: ${problem}`;

function refuse(problems: readonly string[]): void {
  if (problems.length > 0) throw badInput(firstFew(problems, 20).join('\n'));
}

export function taskAxis(tasks: readonly number[]): PlainAxis {
  const isCount = tasks[0] === 1 && tasks.at(-1) === tasks.length;
  return isCount
    ? { kind: 'count', name: 'task', count: tasks.length }
    : { kind: 'values', name: 'task', values: tasks.map(String) };
}

const keysOf = (asks: Asked) => Object.keys(asks) as (keyof Asked)[];

/** What is left of a directive once the run file's own keys have overruled it. */
function standing(directive: PassedOn, typed: readonly (keyof Asked)[]): PassedOn[] {
  const left = keysOf(directive.asks).filter((key) => !typed.includes(key));
  if (left.length === keysOf(directive.asks).length) return [directive];
  const option = directive.without?.(typed);
  const asks = Object.fromEntries(left.map((key) => [key, directive.asks[key]]));
  return option ? [{ ...directive, option, asks }] : [];
}

/**
 * The resources that the run file's own, in `field`, are then added to. The script's own scheduler gets its directives
 * word for word. Another gets what they ask for.
 */
function askedBy(file: ScriptFile, defaults: Resources, field: Field | undefined) {
  const { dialect, runsOn, directives } = file.script;
  const { memory, memoryHard } = resourceKeys(field);
  const isScaled = ({ scales }: PassedOn) => Boolean(scales && memory && !memoryHard && !runsOn);
  const typed = typedResources(field);
  const besideMemory = typed.filter((key) => key !== 'memoryBytes' && key !== 'memoryHardBytes');
  const all = directives.passedOn.flatMap((one) => standing(one, isScaled(one) ? besideMemory : typed));
  const [verbatim, translated] = runsOn ? [[], all] : [all, []];
  const lost = translated.filter(({ isPortable }) => !isPortable);
  const why = `it is for ${dialect}, and ${runsOn?.label} has no equal. Take it out, or submit to a cluster with ${dialect}.`;
  refuse([
    ...directives.refused.map((one) => about(file, one, one.why)),
    ...(runsOn?.isThisMachine ? [] : lost.map((one) => about(file, one, why))),
  ]);

  const resources = all.some(isScaled) ? { ...defaults, scalesExtra: true } : { ...defaults };
  for (const key of verbatim.flatMap(({ asks }) => keysOf(asks))) Object.assign(resources, { [key]: noResources[key] });
  for (const { asks } of translated) Object.assign(resources, asks);
  const warnings = [
    ...directives.unheeded.map((one) => about(file, one, one.why)),
    ...lost.map((one) => about(file, one, 'it has no effect on this machine.')),
  ];
  return { resources, flags: verbatim.map(({ option }) => option), warnings: firstFew(warnings, 20) };
}

function checkTasks(axis: PlainAxis, field: Field | undefined): void {
  const odd = axis.kind === 'values' ? axis.values.find((value) => !/^(?:0|[1-9]\d{0,9})$/.test(value)) : undefined;
  if (odd !== undefined)
    field?.fail(`"task" is the script's array, and ${JSON.stringify(odd)} is no task's number. Rename that axis.`);
}

function scriptOf(
  file: ScriptFile,
  keys: ScriptKeys,
  axes: readonly Axis[],
): { script: Omit<Script, 'passesOn'>; warnings: string[] } {
  const { dialect, directives, defaultName, taskVariable } = file.script;
  const { array } = directives;
  const task = axes.flatMap(membersOf).find(({ name }) => name === 'task');
  if (task) checkTasks(task, keys.axes ?? keys.table);
  const isArray = task !== undefined || totalChunks(axes) > 1;
  const places = directives.places(isArray);
  const lacksArray = !isArray && new RegExp(`^[^#\\n]*\\$\\{?${taskVariable}\\b(?!:?[-=])`, 'm').test(file.text);
  return {
    script: {
      dialect,
      jobName: directives.name ?? defaultName,
      isArray,
      throttle: array?.throttle ?? null,
      ...(array && isDeepStrictEqual(task, taskAxis(array.tasks)) && { span: { last: array.last, step: array.step } }),
      interpreter: directives.interpreter,
      args: keys.args?.list().map((item) => item.text('args: [1994, north]')) ?? [],
      places: keys.directory ? { ...places, start: '.' } : places,
    },
    warnings: lacksArray ? [`${file.name} reads $${taskVariable}, and has no array. Example: --array 1-100`] : [],
  };
}

/** The parts of a run's spec that its script decides. `defaults` are the cluster's. */
export function scriptSpec(file: ScriptFile, keys: ScriptKeys, axes: readonly Axis[], defaults: Resources) {
  const asked = askedBy(file, defaults, keys.resources);
  const { script, warnings } = scriptOf(file, keys, axes);
  const { resources, varying } = readResources(keys.resources, asked.resources, axes);
  // The last flag wins: the run file's over the script's, and those over the cluster's.
  const isTyped = resources.extra !== defaults.extra;
  const extra = isTyped ? [...asked.flags, ...resources.extra] : [...resources.extra, ...asked.flags];
  return {
    script: { ...script, passesOn: asked.flags.length > 0 },
    resources: { ...resources, extra },
    varying,
    warnings: [...asked.warnings, ...warnings],
  };
}
