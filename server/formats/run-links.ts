/** Checks that the steps of a run file fit together, so that nothing fails for it halfway through the run. */
import { axisLabel, filledIn, membersOf, totalChunks, variableNames } from '../model/run/axes';
import type { RunSpec } from '../model/run/run';
import { linkOf, sharedAxes } from '../model/steps/link';
import { mergeNameOf, stepNameOf } from '../model/steps/names';
import { didYouMean, shortened } from '../model/text';
import { type Part, unknownStep } from './run-keys';
import { piecesOf } from './shell-text';
import type { Field } from './yaml-field';

function checkLink(field: Field, earlier: RunSpec, later: RunSpec): void {
  const name = stepNameOf(earlier);
  const shared = sharedAxes(earlier, later);
  for (const end of ['earlier', 'later'] as const)
    if (new Set(shared.map((one) => one[end])).size < shared.length)
      field.fail(`axes that vary together in one of the two steps do not in the other. Give both the same "combine".`);
  const names = new Map(earlier.axes.flatMap(membersOf).map((axis) => [variableNames(axis)[0], axis.name]));
  for (const axis of later.axes.flatMap(membersOf)) {
    const other = names.get(variableNames(axis)[0]) ?? axis.name;
    if (other !== axis.name)
      field.fail(`"${axis.name}" here and "${other}" in ${name} are not the same axis. Spell them alike.`);
  }
  const cutOf = ({ axes }: RunSpec, axis: string) => {
    const found = axes.flatMap(membersOf).find((one) => one.name === axis);
    return found?.kind === 'parts' ? `${found.size} ${found.parts}` : '';
  };
  const cut = shared.flatMap(({ names }) => names).find((axis) => cutOf(earlier, axis) !== cutOf(later, axis));
  if (cut) field.fail(`${name} cuts the axis "${cut}" otherwise. Cut it alike, or give it another name in one step.`);
  const { unmatched } = linkOf(earlier, later);
  if (!unmatched) return;
  const members = membersOf(unmatched.axis.later).filter((member) => unmatched.axis.names.includes(member.name));
  const values = members.map((member) => `${member.name}=${shortened(axisLabel(member, unmatched.position), 60)}`);
  field.fail(
    `no chunk of ${name} has ${values.join(' ')}, so there would be nothing to wait for. Give both steps that value, or give the axis another name in one.`,
  );
}

// Only where a command begins, and only words that no shell would change.
const call =
  /(?<=(?:^|[;&|`{]|[$<]\(|\b(?:do|then|else)\s)[ \t]*)inputs[ \t]+([\p{L}\p{N}_.-]+)(?=$|[\s;&|)`>])(?:[ \t]+([\p{L}\p{N}_.-]+)(?=$|[\s;&|)`>]))?/gmu;

/** Each `inputs STEP OUTPUT` of a bash script. In double quotes, it counts only within `$(…)`. */
function inputsCalledIn(script: string) {
  if (/\binputs\s*\(\)|\bfunction\s+inputs\b/.test(script)) return [];
  const pieces = piecesOf(script);
  return [...script.matchAll(call)].flatMap(({ 0: typed, 1: step = '', 2: output, index }) => {
    const kind = pieces.findLast((piece) => piece.index <= index)?.kind;
    const isRun = kind === 'code' || (kind === 'double' && /\$\(\s*$/.test(script.slice(0, index)));
    const isAll = /^[ \t]*(?:$|[\n;&|)`>])/.test(script.slice(index + typed.length));
    return isRun ? { step, output: output ?? (isAll ? '' : undefined), index } : [];
  });
}

function problemWith(step: string, output: string | undefined, own: RunSpec, all: readonly RunSpec[]): string | null {
  const earlier = all.find((spec) => stepNameOf(spec) === step);
  if (!earlier) return unknownStep(step, all.filter((spec) => !spec.step?.isMerge).map(stepNameOf));
  if (!own.step?.after.includes(step))
    return `this step does not wait for ${step}. Example: after: [${[...(own.step?.after ?? []), step].join(', ')}]`;
  const names = earlier.outputs.map(({ name }) => name);
  if (output === '') return `name an output too. Example: inputs ${step} ${names[0] ?? 'OUTPUT'}`;
  if (output === undefined || names.some((name) => name === output)) return null;
  const help =
    names.length > 0 ? `Its outputs are: ${names.join(', ')}.` : `Example: outputs: {${output}: ${output}.csv}`;
  return `${step} has no output "${output}".${didYouMean(output, names)} ${help}`;
}

function checkCalls({ keys }: Part, own: RunSpec, all: readonly RunSpec[]): void {
  const isShell = !own.script || /sh$/.test(own.script.interpreter.findLast((word) => !word.startsWith('-')) ?? 'sh');
  const scripts = [
    [keys.setup, own.setup],
    [keys.command ?? keys.script, isShell ? own.command : ''],
  ] as const;
  for (const [field, script] of scripts) {
    for (const { step, output, index } of inputsCalledIn(script)) {
      const problem = problemWith(step, output, own, all);
      const line = field === keys.script ? `line ${script.slice(0, index).split('\n').length} of the script: ` : '';
      if (problem) field?.fail(`${line}inputs ${[step, output].join(' ').trim()}: ${problem}`, index);
    }
  }
}

/** `taken` has the paths of the earlier steps' outputs. */
function checkPaths({ keys }: Part, own: RunSpec, taken: Set<string>): void {
  for (const { keep, mergeTo } of own.outputs) {
    const chunks = keep === null ? 0 : totalChunks(own.axes);
    const kept = Array.from({ length: chunks }, (_, i) => filledIn(keep ?? '', own.axes, i + 1));
    for (const path of [...kept, mergeTo ?? []].flat()) {
      if (taken.has(path))
        keys.outputs?.fail(`two outputs would both be written to ${path}. Give each a path of its own.`);
      taken.add(path);
    }
  }
}

/** A step that reads a merged file without waiting for it would get none, or an old one. */
function checkMergedFiles({ field, after }: Part, own: RunSpec, specOf: (name: string) => RunSpec | undefined): void {
  const earlier = new Set(own.step?.after);
  for (const name of earlier) for (const before of specOf(name)?.step?.after ?? []) earlier.add(before);
  const words = `${own.setup} ${own.command}`.split(/[\s"'<>|;()=]+/);
  for (const name of earlier) {
    const read = specOf(name)?.outputs.find(({ mergeTo }) => mergeTo !== undefined && words.includes(mergeTo));
    if (read && !earlier.has(mergeNameOf(name)))
      field.fail(
        `it names ${read.mergeTo}, and does not wait for that merge. Example: after: [${[...after.keys(), mergeNameOf(name)].join(', ')}]`,
      );
  }
}

export function checkSteps(parts: readonly Part[], specs: readonly RunSpec[]): void {
  const specOf = (name: string) => specs.find((spec) => stepNameOf(spec) === name);
  const paths = new Set<string>();
  for (const part of parts) {
    const own = specOf(part.name) as RunSpec;
    for (const [name, field] of part.after)
      checkLink(field, specOf(name) ?? field.fail('that step has no output with "mergeTo".'), own);
    checkCalls(part, own, specs);
    checkMergedFiles(part, own, specOf);
    checkPaths(part, own, paths);
  }
}
