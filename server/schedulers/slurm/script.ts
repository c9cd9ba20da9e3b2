/** How sbatch reads a script, and what Slurm tells the job. */
import { slotsPerNode } from '../../model/run/resources';
import type { Resources } from '../../model/run/run';
import type { Directives, PlainJob, Remark, ScriptDialect } from '../../model/run/directives';
import type { Places, ScriptArray } from '../../model/run/script';
import { quote } from '../../model/text';
import { mebibyte } from '../../model/units';
import { readArray } from '../script-arrays';
import { defaultShell, directiveLines, inFile, type LineRules, Mistake, shebangOf, shown } from '../script-lines';
import { inLineOrder, lastOf, type Option, sortOptions, unexpanded } from '../script-options';
import { baseName, filledWord, nameWord, streams, variableList } from '../script-words';
import { meaningsOf, refusalOf } from './script-meanings';
import { optionsIn } from './script-options';

export const lineRules: LineRules = {
  label: 'Slurm',
  prefix: '#SBATCH',
  heeded: /^#(?:SBATCH|SLURM)/,
  lookalike: /^\s*#[ \t!]*SBATCH(?=\s+-)/i,
  command: /^\s*[^\s#]/,
};

const taken = ['--job-name', '--array', '--output', '--error', '--input', '--open-mode', '--chdir'];
const harmless = ['--parsable', '--quiet', '--verbose', '--ignore-pbs'];

// This is the number that Slurm writes for a job that is no array.
const task = '${SLURM_ARRAY_TASK_ID:-4294967294}';

const numberPatterns: Record<string, string | undefined> = {
  A: '"${SLURM_ARRAY_JOB_ID:-$SLURM_JOB_ID}"',
  a: `"${task}"`,
  b: `"$((${task} % 10))"`,
  J: '"$SLURM_JOB_ID"',
  j: '"$SLURM_JOB_ID"',
  n: '0',
  r: '"${SLURM_RESTART_COUNT:-0}"',
  t: '0',
};

const textPatterns: Record<string, string | undefined> = {
  '%': '%',
  N: '"${HOSTNAME%%.*}"',
  s: 'batch',
  u: '"${USER:-$(id -un)}"',
  x: '"$SLURM_JOB_NAME"',
};

function pathWord(path: string): string {
  if (path.toLowerCase() === 'none') return quote('/dev/null');
  // A backslash anywhere turns all patterns off.
  if (path.includes('\\')) return quote(path.replace(/\\(\\?)/g, '$1'));
  return filledWord(path, /%(\d*)(.)/g, ([, width, letter = '']) => {
    const number = numberPatterns[letter];
    if (!number || !width) return number ?? textPatterns[letter];
    return `"$(printf %${Math.min(10, Number(width))}s ${number} | tr ' ' 0)"`;
  });
}

function placesOf(options: readonly Option[], isArray: boolean): Places {
  const valueOf = (flag: string) => lastOf(options, flag)?.value;
  const appends = /^a/i.test(valueOf('--open-mode') ?? '');
  const stream = (path: string) => ({ path: pathWord(path), appends });
  const input = valueOf('--input');
  const errors = valueOf('--error');
  return {
    start: quote(valueOf('--chdir') || '.'),
    input: input ? pathWord(input) : null,
    ...streams(
      stream(valueOf('--output') || (isArray ? 'slurm-%A_%a.out' : 'slurm-%j.out')),
      errors ? stream(errors) : 'with output',
    ),
  };
}

export function arrayOf({ line, value }: Option): ScriptArray {
  // Slurm puts up with brackets, spaces and empty parts.
  const list = value.replace(/[[\] ]|%$/g, '').replace(/,+/g, ',');
  const array = readArray(line, list, { least: 0, example: '--array=1-100%10' });
  return { ...array, last: array.tasks.at(-1) ?? array.last };
}

/** sbatch translates these too, even after the first command. */
function foreignDirectives(text: string): Remark[] {
  const { lines } = directiveLines(text, { ...lineRules, heeded: /^(?=#(?:PBS|BSUB)\s+-)/, command: undefined });
  const why =
    'sbatch would heed this line too, and chunkwatch does not. Write it as #SBATCH, or add #SBATCH --ignore-pbs.';
  return lines.map(({ line, text: option }) => ({ line, option, why }));
}

function read(text: string): Directives {
  const { lines, unheeded } = directiveLines(text, lineRules);
  const options = optionsIn(lines);
  const { passedOn, refused } = sortOptions(options, {
    isTaken: ({ flag }) => taken.includes(flag) || harmless.includes(flag),
    refusalOf,
    meaningOf: meaningsOf(options),
  });
  const mode = lastOf(options, '--open-mode');
  if (mode && !/^[at]/i.test(mode.value))
    throw new Mistake(mode.line, `${shown(mode.option)} must be append or truncate. Example: --open-mode=append`);
  const array = lastOf(options, '--array');
  return {
    name: lastOf(options, '--job-name')?.value || null,
    array: array ? arrayOf(array) : null,
    interpreter: shebangOf(text) ?? defaultShell,
    passedOn,
    refused: inLineOrder([...refused, ...(lastOf(options, '--ignore-pbs') ? [] : foreignDirectives(text))]),
    unheeded: inLineOrder([...unheeded, ...unexpanded(options, 'Slurm')]),
    places: (isArray) => placesOf(options, isArray),
  };
}

function allocation(jobId: string, resources: Resources) {
  const { cores, tasks, nodes, memoryBytes } = resources;
  return {
    SLURM_JOB_ID: jobId,
    SLURM_JOBID: jobId,
    SLURM_CPUS_PER_TASK: cores ?? 1,
    SLURM_CPUS_ON_NODE: slotsPerNode(resources),
    SLURM_JOB_CPUS_PER_NODE: slotsPerNode(resources),
    SLURM_NTASKS: tasks ?? nodes ?? 1,
    SLURM_NPROCS: tasks ?? nodes ?? 1,
    SLURM_NTASKS_PER_NODE: Math.ceil((tasks ?? 1) / (nodes ?? 1)),
    SLURM_JOB_NUM_NODES: nodes ?? 1,
    SLURM_NNODES: nodes ?? 1,
    SLURM_MEM_PER_NODE: memoryBytes && Math.ceil(memoryBytes / mebibyte),
    SLURM_JOB_NODELIST: '"$HOSTNAME"',
    SLURM_NODELIST: '"$HOSTNAME"',
    SLURMD_NODENAME: '"$HOSTNAME"',
  };
}

function variables({ name, array, submitFolder, elsewhere }: PlainJob) {
  return variableList({
    ...(elsewhere && allocation(elsewhere.jobId, elsewhere.resources)),
    SLURM_JOB_NAME: nameWord(name),
    SLURM_SUBMIT_DIR: submitFolder,
    SLURM_ARRAY_JOB_ID: array && (elsewhere?.jobId ?? numberPatterns.A),
    SLURM_ARRAY_TASK_ID: array && array.task,
    SLURM_ARRAY_TASK_MIN: array && array.first,
    SLURM_ARRAY_TASK_MAX: array && array.last,
    SLURM_ARRAY_TASK_STEP: array && array.step,
    SLURM_ARRAY_TASK_COUNT: array && array.count,
  });
}

export const slurmScripts: ScriptDialect = {
  label: lineRules.label,
  prefix: lineRules.prefix,
  recognises: (text) => directiveLines(text, lineRules).lines.length > 0,
  read: (text, file) => inFile(file, text, () => read(text)),
  defaultName: baseName,
  taskVariable: 'SLURM_ARRAY_TASK_ID',
  variables,
};
