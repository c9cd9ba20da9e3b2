/** How Grid Engine's qsub reads a script, and what the job is told. */
import { slotsOf } from '../../model/run/resources';
import type { Directives, PlainJob, Remark, ScriptDialect } from '../../model/run/directives';
import type { Places, ScriptArray } from '../../model/run/script';
import { readArray } from '../script-arrays';
import { defaultShell, directiveLines, inFile, type LineRules, Mistake, shebangOf, shown } from '../script-lines';
import { countOf, inLineOrder, lastOf, type Option, remark, sortOptions, unexpanded } from '../script-options';
import { baseName, filledWord, homeWord, nameWord, streams, variableList } from '../script-words';
import { meaningsOf, refusalOf } from './script-meanings';
import { isYes, optionsIn, type SgeOption } from './script-options';

export const lineRules: LineRules = {
  label: 'Grid Engine',
  prefix: '#$',
  heeded: /^#\$/,
  lookalike: /^\s*#[ \t]*\$(?=\s+-)/,
};

const taken = ['-N', '-t', '-tc', '-o', '-e', '-i', '-j', '-cwd', '-wd', '-S', '-soft', '-hard'];
const harmless = ['-terse', '-sync', '-now', '-b', '-shell', '-C'];

const pathFlags = ['-o', '-e', '-i', '-wd'];
const pathPattern = /^~(?:\w[\w.-]*)?(?=\/|$)|\$(?:HOME|USER|JOB_ID|JOB_NAME|HOSTNAME|TASK_ID|\$)/g;

function pathWord(path: string, isArray: boolean): string {
  return filledWord(path, pathPattern, ([typed]) => {
    if (typed.startsWith('~')) return homeWord(typed);
    if (typed === '$TASK_ID') return isArray ? '"$SGE_TASK_ID"' : '0';
    return typed === '$$' ? "'$'" : `"${typed}"`;
  });
}

/** A path that is given for one host alone holds on the others too. */
const withoutHost = (path: string) => path.replace(/^[^:]*:/, '');

function placesOf(options: readonly Option[], isJoined: boolean, isArray: boolean): Places {
  const pathOf = (flag: string) => {
    const path = withoutHost(lastOf(options, flag)?.value ?? '');
    return path ? pathWord(path, isArray) : null;
  };
  const stream = (letter: 'o' | 'e') => {
    const name = pathWord(`$JOB_NAME.${letter}$JOB_ID${isArray ? '.$TASK_ID' : ''}`, isArray);
    const path = pathOf(`-${letter}`);
    return path ? { path, inFolder: name, appends: true } : { path: name, appends: true };
  };
  const start = lastOf(options, '-cwd', '-wd');
  return {
    start: pathWord(start ? start.value || '.' : '~', isArray),
    input: pathOf('-i'),
    ...streams(stream('o'), isJoined ? 'with output' : stream('e')),
  };
}

export function arrayOf(options: readonly Option[]): ScriptArray | null {
  const range = lastOf(options, '-t');
  if (!range) return null;
  // qsub turns a falling range round.
  const rising = range.value.replace(/^(\d+)-(\d+)/, (typed, from, to) =>
    Number(from) > Number(to) ? `${to}-${from}` : typed,
  );
  const array = readArray(range.line, rising, { least: 1, form: /^[^,]*$/, example: '-t 1-100:2' });
  const throttle = lastOf(options, '-tc');
  if (throttle && !/^\d+$/.test(throttle.value))
    throw new Mistake(throttle.line, `${shown(throttle.option)} needs a whole number. Example: -tc 10`);
  return { ...array, throttle: countOf(throttle?.value) };
}

/** `-clear` undoes all before it. The defaults would still reach chunkwatch's own job, so it cannot undo those. */
function afterClearing(options: readonly SgeOption[]): { options: SgeOption[]; refused: Remark[] } {
  const at = options.findLastIndex(({ flag }) => flag === '-clear');
  const clear = options[at];
  const undoesDefaults =
    clear && clear.line > 0 && options.some(({ line, flag }) => line === 0 && !taken.includes(flag));
  const why =
    'chunkwatch cannot undo the default options of sge_request. Take it out, and overrule those that are in the way.';
  return { options: options.slice(at + 1), refused: undoesDefaults ? [remark(clear, why)] : [] };
}

function idleSofts(options: readonly SgeOption[]): Remark[] {
  const used = new Set(options.filter(({ isSoft }) => isSoft).map(({ line }) => line));
  const why = '-soft holds only to the end of its line. Put it on the line of the request. Example: -soft -l gpu=1';
  return options.filter(({ flag, line }) => flag === '-soft' && !used.has(line)).map((option) => remark(option, why));
}

function read(text: string, defaults: string): Directives {
  const { lines, unheeded } = directiveLines(text, lineRules);
  const defaultLines = defaults.split('\n').map((each) => ({ line: 0, text: each }));
  const { options, refused: clearing } = afterClearing([...defaultLines, ...lines].flatMap(optionsIn));
  const { passedOn, refused } = sortOptions(options, {
    isTaken: ({ flag }) => taken.includes(flag) || harmless.includes(flag),
    refusalOf,
    meaningOf: meaningsOf(options),
  });
  const name = lastOf(options, '-N');
  if (name?.value.includes('/')) throw new Mistake(name.line, `a job's name cannot have a /. Example: -N align`);
  const join = lastOf(options, '-j');
  const isJoined = join !== undefined && isYes(join);
  const shell = withoutHost(lastOf(options, '-S')?.value ?? '');
  const paths = options.filter(({ flag }) => pathFlags.includes(flag));
  const others = options.filter(({ flag }) => !pathFlags.includes(flag));
  return {
    name: name?.value || null,
    array: arrayOf(options),
    interpreter: shell ? [shell] : (shebangOf(text) ?? defaultShell),
    passedOn,
    refused: inLineOrder([...clearing, ...refused]),
    unheeded: inLineOrder([
      ...unheeded,
      ...idleSofts(options),
      ...unexpanded(paths, lineRules.label, pathPattern),
      ...unexpanded(others, lineRules.label),
    ]),
    places: (isArray) => placesOf(options, isJoined, isArray),
  };
}

function variables({ name, array, submitFolder, elsewhere }: PlainJob) {
  return variableList({
    ...(elsewhere && {
      JOB_ID: elsewhere.jobId,
      NSLOTS: slotsOf(elsewhere.resources),
      NHOSTS: elsewhere.resources.nodes ?? 1,
      SGE_O_HOME: '"$HOME"',
    }),
    JOB_NAME: nameWord(name),
    REQUEST: nameWord(name),
    SGE_O_WORKDIR: submitFolder,
    SGE_TASK_ID: array?.task ?? 'undefined',
    SGE_TASK_FIRST: array?.first ?? 'undefined',
    SGE_TASK_LAST: array?.last ?? 'undefined',
    SGE_TASK_STEPSIZE: array?.step ?? 'undefined',
  });
}

export const sgeScripts: ScriptDialect = {
  label: lineRules.label,
  prefix: lineRules.prefix,
  // Not `#$HOME/bin/tool`, which any script may have.
  recognises: (text) => /^#\$[ \t]*-/m.test(text),
  read: (text, file, defaults = '') => inFile(file, text, () => read(text, defaults)),
  defaultName: baseName,
  taskVariable: 'SGE_TASK_ID',
  variables,
};
