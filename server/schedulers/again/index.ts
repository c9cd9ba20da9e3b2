/** Makes the commands that submit a job, or some tasks of an array, again. It asks nothing and writes nothing. */
import { posix } from 'node:path';
import { badInput } from '../../model/errors';
import type { Request } from '../../model/run/resources';
import type { ScriptArray } from '../../model/run/script';
import { raised, type Sizing } from './raise';
import type { AgainRules, Piece } from './rules';
import { isShellScript, withoutSpent, withVariables } from './script';
import { originalArray } from './tasks';
import { scriptOptions, shellWord, shellWords, typedOptions, wordsOf } from './words';

/** All that a submission consists of. */
interface Recipe {
  name: string;
  folder: string;
  /** Where the job starts, if that must be said. */
  startFolder: string | null;
  options: string[];
  /** Null where `path` is a bare command, or a script that is still to be supplied. */
  script: string | null;
  args: string[];
  variables: Record<string, string>;
}

export interface Draft {
  /** The script to send, which may differ from the recipe's. */
  script: string | null;
  /** How it differs, in words. */
  changes: string[];
  warnings: string[];
  /** The options that made the first try wait. */
  dropped: string[];
  /** The command line from now on, but for the name and the array. */
  options: string[];
  takesEnvironment: boolean;
  /** One command for each. Null for a plain job. */
  pieces: (Piece | null)[];
  command(piece: Piece | null, path: string, isScript: boolean): string;
}

interface Wanted {
  /** Ascending. Null for a plain job. */
  tasks: { again: number[]; original: ScriptArray } | null;
  request: Request;
}

/** The array as it was first submitted. `known` are its tasks, ascending. */
export function arrayOf(rules: AgainRules, script: string | null, options: readonly string[], known: number[]) {
  return originalArray(rules.arrayOf([...scriptOptions(rules, script ?? ''), ...typedOptions(rules, options)]), known);
}

/** The throttle is shared out, so that no more run at once than before. */
function piecesOf(rules: AgainRules, { again, original }: NonNullable<Wanted['tasks']>): Piece[] {
  const parts = rules.split(again, original);
  const throttle = original.throttle && Math.max(1, Math.floor(original.throttle / parts.length));
  return parts.map((tasks) => ({ tasks, throttle }));
}

/** What a task was told of its array, and would now be told otherwise. */
function differingVariables(rules: AgainRules, original: ScriptArray, pieces: readonly Piece[]): [string, number][] {
  const told = pieces.map(({ tasks }) => rules.arrayVariables({ tasks, last: tasks.at(-1) ?? 0, step: 1 }));
  return Object.entries(rules.arrayVariables(original)).filter(([name, value]) =>
    told.some((variables) => variables[name] !== value),
  );
}

export function draft(scheduler: Sizing, rules: AgainRules, recipe: Recipe, { tasks, request }: Wanted): Draft {
  const { name, folder, startFolder, args } = recipe;
  if (recipe.script !== null && args.length > 0 && rules.ending('', args, true) === rules.ending('', [], true))
    throw badInput(`${rules.program} gives a script no arguments. Write them into the script.`);
  const inScript = scriptOptions(rules, recipe.script ?? '');
  const given = typedOptions(rules, recipe.options);
  const all = [...inScript, ...given];
  const typed = given.filter((option) => !rules.isSpent(option) && !rules.isReplaced(option));
  const start = startFolder && rules.startFlag ? typedOptions(rules, [rules.startFlag, startFolder]) : [];
  const elsewhere = typed.filter(({ flag }) => start.length === 0 || flag !== rules.startFlag);
  const options = wordsOf(rules, raised(scheduler, rules, { inScript, typed: [...elsewhere, ...start] }, request));
  const changes: string[] = [];
  const warnings: string[] = [];

  let { script } = recipe;
  const spent = inScript.filter((option) => rules.isSpent(option));
  if (script !== null && spent.length > 0) {
    script = withoutSpent(rules, script, inScript);
    changes.push(`leaves out ${spent.map(({ option }) => option).join(' and ')}`);
  }

  const pieces = tasks ? piecesOf(rules, tasks) : null;
  const differing = tasks && pieces ? differingVariables(rules, tasks.original, pieces) : [];
  const used = differing.filter(([variable]) => [script, ...args].some((text) => text?.includes(variable)));
  const settings = used.map(([variable, value]) => `${variable}=${value}`);
  if (settings.length > 0 && script !== null && isShellScript(rules, script, all)) {
    script = withVariables(
      script,
      differing.map(([variable, value]) => `${variable}=${value}`),
    );
    changes.push(`sets ${settings.join(' and ')}, as in the first array`);
  } else if (settings.length > 0) {
    warnings.push(
      `The first array had ${settings.join(' and ')}, and the new one will not. The script uses that, so its tasks may do other work than before. Write the value into it first.`,
    );
  } else if (differing.length > 0) {
    const names = differing.map(([variable]) => variable).join(', ');
    warnings.push(`These will differ from the first array's, in case a program splits its work by them: ${names}.`);
  }
  const throttle = tasks?.original.throttle ?? Infinity;
  if (pieces && pieces.length > throttle)
    warnings.push(`The tasks need ${pieces.length} arrays, so as many may run at once. The limit was ${throttle}.`);
  if (!tasks && rules.arrayOf(inScript))
    warnings.push('The job was no array, but this script asks for one. All of its tasks will run.');

  const variables = Object.entries(recipe.variables).map(([variable, value]) => `${variable}=${value}`);
  return {
    script,
    changes,
    warnings,
    options,
    dropped: all.filter((option) => rules.isSpent(option)).map((option) => wordsOf(rules, [option]).join(' ')),
    takesEnvironment: rules.takesEnvironment(all),
    pieces: pieces ?? [null],
    command(piece, path, isScript) {
      const inside = isScript && path.startsWith(`${folder}/`) ? posix.relative(folder, path) : path;
      const words = [
        ...(variables.length > 0 ? ['env', ...variables] : []),
        rules.program,
        ...options,
        ...rules.naming(name, piece, tasks?.original ?? null),
      ];
      const ending = rules.ending(inside.startsWith('-') ? path : inside, args, isScript);
      return `cd ${shellWord(folder)} && ${shellWords(words)} ${ending}`;
    },
  };
}
