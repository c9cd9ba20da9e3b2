/** How the qsub of PBS and that of Torque read a script, and what the job is told. */
import { slotsOf, slotsPerNode } from '../../model/run/resources';
import type { Resources } from '../../model/run/run';
import type { Directives, ScriptDialect } from '../../model/run/directives';
import type { Places, ScriptArray } from '../../model/run/script';
import { readArray } from '../script-arrays';
import { defaultShell, directiveLines, inFile, type LineRules, Mistake, shebangOf, shown } from '../script-lines';
import { countOf, inLineOrder, lastOf, type Option, reasons, sortOptions, unexpanded } from '../script-options';
import { baseName, nameWord, variableList } from '../script-words';
import { nameOf } from './chunks';
import { meaningsOf, refusalOf, settingOf } from './script-meanings';
import { type OptionRules, optionsIn } from './script-options';
import { openPbsPlaces, torquePlaces } from './script-places';

interface Rules extends OptionRules {
  label: string;
  /** Beyond those that both have. */
  taken: string[];
  refusals: Record<string, string | undefined>;
  /** The options in which variables are filled in. */
  expanded: string[];
  arrayOf(options: readonly Option[]): ScriptArray | null;
  places(options: readonly Option[], isArray: boolean): Places;
}

const prefix = '#PBS';

export const lineRules = (label: string): LineRules => ({
  label,
  prefix,
  heeded: /^\s*#PBS/,
  lookalike: /^\s*#[ \t]*PBS(?=\s+-)/i,
  command: /^(?!:)\s*[^\s#]/,
  continues: true,
});

const takenByBoth = ['-N', '-o', '-e', '-j', '-k', '-S', '-C', '-z'];

export const openPbsRules: Rules = {
  label: 'PBS',
  withValue: 'aAcCejJklmMNopPqrRSuvW',
  withoutValue: 'fhIVXz',
  ignoresStrays: false,
  taken: ['-J', '-f'],
  refusals: { '-R': "It would remove the job's log, by which chunkwatch tells how it ended. Take it out." },
  expanded: [],
  arrayOf(options) {
    const range = lastOf(options, '-J');
    if (!range) return null;
    const array = readArray(range.line, range.value, { least: 0, form: /^\d+-[^,]*$/, example: '-J 1-100:2' });
    return { ...array, throttle: array.throttle ?? countOf(settingOf(options, '-W', 'max_run_subjobs')) };
  },
  places: openPbsPlaces,
};

export const torqueRules: Rules = {
  label: 'Torque',
  withValue: 'aAbcCdDeFijJkKlLmMNopPqrStTuvwW',
  withoutValue: 'EfhInVXxz',
  ignoresStrays: true,
  taken: ['-t', '-d'],
  refusals: {
    '-F': 'Take it out, and give the arguments after the script. Example: chunkwatch submit job.pbs -- 1994',
    '-w': 'chunkwatch sets PBS_O_WORKDIR to the folder that the script is submitted from. Take it out, and use --directory.',
    '-P': reasons.otherUser,
  },
  expanded: ['-o', '-e'],
  arrayOf(options) {
    const list = lastOf(options, '-t');
    return list ? readArray(list.line, list.value, { least: 0, form: /^[^:]*$/, example: '-t 1-100%10' }) : null;
  },
  places: torquePlaces,
};

function read(text: string, rules: Rules): Directives {
  const { lines, unheeded } = directiveLines(text, lineRules(rules.label));
  const { options, unheeded: strays } = optionsIn(lines, rules);
  const join = lastOf(options, '-j');
  if (join && !['oe', 'eo', 'n'].includes(join.value))
    throw new Mistake(join.line, `${shown(join.option)} takes oe, eo or n. Example: -j oe`);
  const shells = lastOf(options, '-S')?.value.split(',') ?? [];
  const shell = (shells.find((each) => !each.includes('@')) ?? shells[0])?.split('@')[0];
  const taken = [...takenByBoth, ...rules.taken];
  return {
    name: lastOf(options, '-N')?.value || null,
    array: rules.arrayOf(options),
    // The shell of -S is only given the script's path to run, so a #! line wins.
    interpreter: shebangOf(text) ?? (shell ? [shell] : defaultShell),
    ...sortOptions(options, {
      isTaken: ({ flag, value }) => taken.includes(flag) || (flag === '-W' && nameOf(value) === 'max_run_subjobs'),
      refusalOf: (option) => rules.refusals[option.flag] ?? refusalOf(option),
      meaningOf: meaningsOf(options),
    }),
    unheeded: inLineOrder([
      ...unheeded,
      ...strays,
      ...unexpanded(
        options.filter(({ flag }) => !rules.expanded.includes(flag)),
        rules.label,
      ),
    ]),
    places: (isArray) => rules.places(options, isArray),
  };
}

const onlyOpenPbs = /(?:^|\s)-J\s*\d+-|\bselect=/;
const onlyTorque = /(?:^|\s)-(?:t\s*\d|[dw]\s)/;

/** The two share a prefix, so each leaves to the other a script that only the other can read. */
function recognises(text: string, own: RegExp, other: RegExp): boolean {
  const { lines } = directiveLines(text, lineRules(''));
  const has = (pattern: RegExp) => lines.some((each) => pattern.test(each.text.replace(/\s#.*/, '')));
  return lines.length > 0 && (has(own) || !has(other));
}

const allocation = (jobId: string, resources: Resources) => ({
  PBS_JOBID: jobId,
  PBS_ENVIRONMENT: 'PBS_BATCH',
  PBS_O_HOME: '"$HOME"',
  // A script that asks for nodes and ppn is read by both, so it gets the counts of both.
  NCPUS: slotsPerNode(resources),
  PBS_NP: slotsOf(resources),
  PBS_NUM_NODES: resources.nodes ?? 1,
  PBS_NUM_PPN: slotsPerNode(resources),
});

export const pbsScripts: ScriptDialect = {
  label: openPbsRules.label,
  prefix,
  recognises: (text) => recognises(text, onlyOpenPbs, onlyTorque),
  read: (text, file) => inFile(file, text, () => read(text, openPbsRules)),
  defaultName: baseName,
  taskVariable: 'PBS_ARRAY_INDEX',
  variables: ({ name, array, submitFolder, elsewhere }) =>
    variableList({
      ...(elsewhere && allocation(elsewhere.jobId, elsewhere.resources)),
      ...(elsewhere && { OMP_NUM_THREADS: elsewhere.resources.cores ?? 1 }),
      PBS_JOBNAME: nameWord(name),
      PBS_O_WORKDIR: submitFolder,
      PBS_ARRAY_ID: array && (elsewhere?.jobId ?? '"${PBS_ARRAY_ID:-$PBS_JOBID}"'),
      PBS_ARRAY_INDEX: array && array.task,
    }),
};

export const torqueScripts: ScriptDialect = {
  label: torqueRules.label,
  prefix,
  recognises: (text) => recognises(text, onlyTorque, onlyOpenPbs),
  read: (text, file) => inFile(file, text, () => read(text, torqueRules)),
  defaultName: baseName,
  taskVariable: 'PBS_ARRAYID',
  variables({ name, array, submitFolder, elsewhere }) {
    const ownName = nameWord(name);
    return variableList({
      ...(elsewhere && allocation(elsewhere.jobId, elsewhere.resources)),
      PBS_O_WORKDIR: submitFolder,
      PBS_ARRAYID: array && array.task,
      PBS_JOBNAME: ownName && array ? `${ownName}-"$PBS_ARRAYID"` : ownName,
    });
  },
};
