/** Warnings about values, which are taken as typed: no shell reads them, and only some keys fill in `{axis}`. */
import type { PlainAxis } from '../../model/run/axes';
import type { Field } from '../yaml-field';
import { placeholdersIn, type Reading, shown, variableOf } from './reading';

const home = /(?<=^|:)~(?=\/)/g;
const variable = /\$(?:\{?[A-Z_][A-Z\d_]+|\()/;
const startsInFolder = /^(?:~|\$\w+|\$\{\w+\})(?=\/)/;

/** Only what looks like a path, since a * is also in formulas, regular expressions and the names of basis sets. */
const isGlob = (text: string) =>
  /[*?]/.test(text) && !/[\s()^|\\]|:\/\//.test(text) && /^[~.]*\/|\/\*$|\.[A-Za-z]\w{0,9}$/.test(text);

/** What the scripts themselves do with a variable's value. */
function expansionOf({ pieces }: Reading, name: string): 'all' | 'glob' | null {
  const use = new RegExp(`\\$\\{?${name}\\b`);
  const uses = [...pieces.setup, ...pieces.command].filter(({ kind, text }) => kind !== 'comment' && use.test(text));
  const isReadAgain = /\b(?:eval|envsubst|(?:ba)?sh -c)\b/;
  if (uses.some(({ text, command }) => isReadAgain.test(`${command} ${text}`) || text.includes(`\${${name}/`)))
    return 'all';
  const takesPatterns = /\b(?:find|rsync|compgen)\b|--(?:include|exclude|glob|pattern)/;
  return uses.some(({ kind, command }) => kind === 'code' || takesPatterns.test(command)) ? 'glob' : null;
}

const unquote = (name: string) => `To have bash list the files, write $${name} without quotes in the command.`;

/** The value as bash would have to be given it, to do what it says. */
function forBash(text: string, axes: readonly PlainAxis[]): string {
  let word = text.replace(/["`]/g, '\\$&').replace(home, () => '$HOME');
  for (const { typed, axis } of placeholdersIn(word, axes)) word = word.replace(typed, () => `\${${variableOf(axis)}}`);
  return `"${word}"`;
}

/** Of one axis or column, only the first value that is in doubt. */
function axisProblem(reading: Reading, axis: PlainAxis, isColumn: boolean): string | null {
  if (axis.kind !== 'values') return null;
  const name = variableOf(axis);
  const expansion = expansionOf(reading, name);
  for (const value of axis.values) {
    const about = (problem: string) => `${shown(value)}${isColumn ? ` in the column ${axis.name}` : ''} ${problem}`;
    if (!isColumn && axis.values.length === 1 && isGlob(value))
      return about(
        `is one value, and not one for each file. For that, write ${axis.name}: {files: ${JSON.stringify(value)}}. ` +
          'If every chunk is to get them all, write the pattern in the command.',
      );
    const [folder] = startsInFolder.exec(value) ?? [];
    if (folder && expansion !== 'all')
      return about(
        `keeps its ${folder}, which nothing expands. Write the whole path, or leave out ${folder}/ and write ` +
          `${forBash(`${folder}/$${name}`, [])} in the command.`,
      );
    if (!expansion && isGlob(value)) return about(`reaches the command as typed. ${unquote(name)}`);
    if (placeholdersIn(value, reading.axes).some((found) => found.axis !== axis))
      return about(`is not filled in. Remove it, and write ${forBash(value, reading.axes)} in the command.`);
  }
  return null;
}

function axisWarnings(reading: Reading): string[] {
  const { axes, table } = reading.keys;
  const typed = new Map(axes?.entries(''));
  return reading.axes.flatMap((axis) => {
    const field = typed.get(axis.name);
    const problem = axisProblem(reading, axis, !field);
    return (problem && (field ?? table)?.say(problem)) ?? [];
  });
}

const needsBash = (text: string, axes: readonly PlainAxis[]) =>
  variable.test(text) || placeholdersIn(text, axes).length > 0;

const moveToSetup = (field: Field, text: string, line: string) =>
  field.say(`${shown(text)} is taken as typed, and nothing in it is expanded. Write it in setup: ${line}`);

function envWarnings(reading: Reading): string[] {
  const { axes, keys, spec } = reading;
  const fields = new Map(keys.env?.entries(''));
  return spec.env.flatMap(([name, value]) => {
    const field = fields.get(name);
    const expansion = expansionOf(reading, name);
    if (!field || expansion === 'all') return [];
    if (value.search(home) >= 0 || needsBash(value, axes))
      return moveToSetup(field, value, `export ${name}=${forBash(value, axes)}`);
    return !expansion && isGlob(value)
      ? field.say(`${shown(value)} reaches the command as typed. ${unquote(name)}`)
      : [];
  });
}

function outputWarnings({ axes, keys, spec }: Reading): string[] {
  const fields = new Map(keys.outputs?.entries(''));
  return spec.outputs.flatMap(({ name, file }) => {
    if (!needsBash(file, axes) && !file.includes('*')) return [];
    const extension = /\.\w+$/.exec(file)?.[0] ?? '';
    const as = placeholdersIn(file, axes).length > 0 ? `, as: ${JSON.stringify(file)}` : '';
    const problem =
      `${shown(file)} is taken as the very name of one file. Each chunk has a $CHUNK_OUT of its own, so let all write ` +
      `the same name. Example: ${name}: {file: ${name}${extension}${as}}`;
    return fields.get(name)?.say(problem) ?? [];
  });
}

function otherWarnings({ axes, keys, spec }: Reading): string[] {
  const { name, directory, resources } = spec;
  const [inName] = placeholdersIn(name, axes);
  const flag = resources.extra.find((one) => placeholdersIn(one, axes).length > 0);
  return [
    inName && keys.name?.say(`${inName.typed} is not filled in, since all chunks share the run's name. Remove it.`),
    keys.directory &&
      directory &&
      needsBash(directory, axes) &&
      moveToSetup(keys.directory, directory, `cd ${forBash(directory, axes)}`),
    flag &&
      keys.resources?.say(
        `${shown(flag)} is not filled in, since "extra" is the same for all chunks. The other resources may vary. ` +
          `Example: queue: "{${placeholdersIn(flag, axes)[0]?.axis.name}}"`,
      ),
  ].flatMap((warning) => warning || []);
}

export const valueWarnings = (reading: Reading) =>
  [axisWarnings, envWarnings, outputWarnings, otherWarnings].flatMap((find) => find(reading));
