/** How bsub reads a script, and what LSF tells the job. */
import { slotsOf } from '../../model/run/resources';
import type { Directives, PlainJob, ScriptDialect } from '../../model/run/directives';
import type { Places } from '../../model/run/script';
import { readArray } from '../script-arrays';
import { defaultShell, directiveLines, inFile, type Line, type LineRules, shebangOf } from '../script-lines';
import { inLineOrder, lastOf, type Option, sortOptions, unexpanded } from '../script-options';
import { baseName, filledWord, nameWord, streams, variableList } from '../script-words';
import { meaningsOf, refusalOf } from './script-meanings';
import { optionsIn } from './script-options';

// bsub takes its options from anywhere in its input, and allows spaces around the #.
export const lineRules: LineRules = {
  label: 'LSF',
  prefix: '#BSUB',
  heeded: /^#BSUB|^\s*#[ \t]*BSUB(?=\s*-)/,
  lookalike: /^\s*#[ \t]*BSUB(?=\s+-)/i,
  continues: true,
};

const taken = ['-J', '-o', '-oo', '-e', '-eo', '-i', '-is', '-cwd', '-outdir', '-Zs'];

/** A shell on the node reads their values. */
const commandFlags = ['-E', '-Ep', '-env'];

const patterns: Record<string, string> = {
  '%J': '"$LSB_JOBID"',
  '%I': '"$LSB_JOBINDEX"',
  '%U': '"${USER:-$(id -un)}"',
  '%P': '"${LSB_PROJECT_NAME:-default}"',
  '%H': '"$HOSTNAME"',
};

const fileWord = (path: string) => filledWord(path, /%[JI]/g, ([typed]) => patterns[typed]);
const folderWord = (path: string) => filledWord(path, /%[JIUPH]/g, ([typed]) => patterns[typed]);

function placesOf(options: readonly Option[], isArray: boolean): Places {
  const folder = lastOf(options, '-outdir')?.value;
  const within = folder ? `${folder.startsWith('/') ? '' : '"$LS_SUBCWD"/'}${folderWord(folder)}/` : '';
  const stream = (appending: string, replacing: string, ending: string) => {
    const option = lastOf(options, appending, replacing);
    if (!option) return null;
    return {
      path: (option.value.startsWith('/') ? '' : within) + fileWord(option.value),
      inFolder: fileWord(`${isArray ? '%J.%I' : '%J'}.${ending}`),
      appends: option.flag === appending,
    };
  };
  const input = lastOf(options, '-i', '-is');
  return {
    start: folderWord(lastOf(options, '-cwd')?.value || '.'),
    input: input ? fileWord(input.value) : null,
    // Without -o, the output is mailed.
    ...streams(stream('-o', '-oo', 'out'), stream('-e', '-eo', 'err') ?? 'with output'),
  };
}

/** `name[1-100]%10` */
export function nameAndArray(option: Option | undefined): Pick<Directives, 'name' | 'array'> {
  const at = option?.value.indexOf('[') ?? -1;
  if (!option || at < 0) return { name: option?.value || null, array: null };
  const list = option.value
    .slice(at)
    .replace(/^\[([^\]]*)\]/, '$1')
    .replaceAll(' ', '');
  const array = readArray(option.line, list, { least: 1, example: '-J "align[1-100]%10"' });
  return { name: option.value.slice(0, at) || null, array };
}

const hasOptions = ({ text }: Line) => /^\s*-/.test(text);

function read(text: string): Directives {
  const { lines, unheeded } = directiveLines(text, lineRules);
  const idle = lines.filter((each) => /^\s*[^\s#-]/.test(each.text));
  const why = 'bsub passes over a directive that does not begin with a hyphen. If it is meant, type one.';
  const options = lines.filter(hasOptions).flatMap(optionsIn);
  return {
    ...nameAndArray(lastOf(options, '-J')),
    interpreter: shebangOf(text) ?? defaultShell,
    ...sortOptions(options, { isTaken: ({ flag }) => taken.includes(flag), refusalOf, meaningOf: meaningsOf(options) }),
    unheeded: inLineOrder([
      ...unheeded,
      ...idle.map(({ line, text: option }) => ({ line, option: option.trim(), why })),
      ...unexpanded(
        options.filter(({ flag }) => !commandFlags.includes(flag)),
        lineRules.label,
      ),
    ]),
    places: (isArray) => placesOf(options, isArray),
  };
}

function variables({ name, array, submitFolder, elsewhere }: PlainJob) {
  const ownName = nameWord(name);
  return variableList({
    ...(elsewhere && {
      LSB_JOBID: elsewhere.jobId,
      LSB_DJOB_NUMPROC: slotsOf(elsewhere.resources),
      LSB_MAX_NUM_PROCESSORS: slotsOf(elsewhere.resources),
    }),
    LS_SUBCWD: submitFolder,
    LSB_JOBINDEX: array?.task ?? 0,
    LSB_JOBINDEX_END: array && array.last,
    LSB_JOBINDEX_STEP: array && array.step,
    LSB_JOBNAME: ownName && array ? `${ownName}"[$LSB_JOBINDEX]"` : ownName,
  });
}

export const lsfScripts: ScriptDialect = {
  label: lineRules.label,
  prefix: lineRules.prefix,
  recognises: (text) => directiveLines(text, lineRules).lines.some(hasOptions),
  read: (text, file) => inFile(file, text, () => read(text)),
  defaultName: baseName,
  taskVariable: 'LSB_JOBINDEX',
  variables,
};
