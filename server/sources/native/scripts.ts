/** The scripts of one version of a run, by their names in its folder. */
import { readFile } from 'node:fs/promises';
import type { RunSpec, SetupKey } from '../../model/run/run';
import type { Script, Stream } from '../../model/run/script';
import { quote, quotePath } from '../../model/text';
import { packageFile } from '../../system/paths';
import { keepScript } from './kept';

export const packaged = (name: string) => readFile(packageFile('dist', name), 'utf8');

export const keepVariable = (output: number) => `CHUNKWATCH_KEEP_${output}`;

const hasInputs = ({ step }: RunSpec) => Boolean(step?.after.length);

const wrapperParts = ['exports', 'signals', 'claims', 'sampler', 'oom', 'shells', 'endings', 'main'];

/** One file, since a job pays for each that it opens. */
async function wrapperScript(): Promise<string> {
  return ['#!/bin/bash', ...(await Promise.all(wrapperParts.map((name) => packaged(`wrapper/${name}.sh`))))].join('\n');
}

/** With the first sample of its memory, since a short chunk ends before the sampler looks. */
const noteLoaded = [
  'chunkwatch_memory=; { IFS= read -r -d "" chunkwatch_memory </proc/$$/status; } 2>/dev/null || :',
  '[[ $chunkwatch_memory =~ VmHWM:[[:space:]]*([0-9]+) ]] && chunkwatch_memory="peak ${BASH_REMATCH[1]}"$\'\\n\' || chunkwatch_memory=',
  'echo "${chunkwatch_memory}loaded" >>"$CHUNKWATCH_STATUS" || exit',
];

/** What follows the login profile, once in each job. */
const afterProfile = (spec: RunSpec) => [
  'unset -f exec',
  ...noteLoaded,
  // The profile may have set variables of the same names as the job's.
  'eval "${CHUNKWATCH_JOB_VARIABLES:-}"',
  '[ -z "${CHUNKWATCH_PATH:-}" ] || PATH=$CHUNKWATCH_PATH:$PATH',
  ...spec.env.map(([name, value]) => `export ${name}=${quote(value)}`),
  'cd -- "$CHUNK_RUN_DIR" || exit',
  ...(spec.directory === null ? [] : [`cd -- ${quotePath(spec.directory)} || exit`]),
];

/** The user's scripts stay files of their own, so that bash's line numbers are theirs. */
const runSetup = async (spec: RunSpec, key: SetupKey) =>
  spec[key]?.trim() ? [`chunkwatch_key=${key}`, await packaged('run-setup.sh')] : [];

const saveShell = 'builtin . "$CHUNKWATCH_SCRIPTS/save-shell.sh" >|"$CHUNKWATCH_SAVE_TO"\n';

/** For a job that has several chunks, or a `setupOnce`. */
const loginScript = async (spec: RunSpec) =>
  [...afterProfile(spec), ...(await runSetup(spec, 'setupOnce')), saveShell].join('\n');

/** A chunk's shell is a login shell, or else is made like the job's, which it reads from descriptor 6. */
async function launchScript(spec: RunSpec): Promise<string> {
  return [
    'if [ -z "${CHUNKWATCH_IS_COPY:-}" ]; then',
    ...afterProfile(spec),
    'else',
    ...noteLoaded,
    'unset CHUNKWATCH_IS_COPY; . /dev/fd/6 || exit; exec 6<&-',
    'fi',
    'eval "export $CHUNKWATCH_VARIABLES"',
    'eval "${CHUNKWATCH_AS_PLAIN:-}"; unset CHUNKWATCH_AS_PLAIN',
    ...(hasInputs(spec) ? [await packaged('read-inputs.sh')] : []),
    ...(await runSetup(spec, 'setup')),
    // In a login shell `exit` runs ~/.bash_logout, where -e would turn any failing line into exit 1.
    'shopt -qo posix || exit() { local code=${1:-$?}; set +e; builtin exit "$code"; }',
    'set -eo pipefail',
    // Not through `phase`, a name that the profile or `setup` may have taken.
    'chunkwatch_phase run',
    ...(hasInputs(spec) ? ['chunkwatch_await_inputs || exit'] : []),
    '. "$CHUNKWATCH_SCRIPTS/command"',
    '',
  ].join('\n');
}

/** The `command` of a run that has a batch script. */
async function scriptRunner({ interpreter, args, places }: Script): Promise<string> {
  const { start, input, output, errors } = places;
  const open = (name: string, { path, inFolder = "''", appends }: Stream) =>
    `chunkwatch_${name} ${path} ${inFolder} ${appends}`;
  const words = [...interpreter.map(quote), '"$CHUNKWATCH_SCRIPTS/script"', ...args.map(quote)];
  return [
    await packaged('run-script.sh'),
    `CDPATH= cd -- ${start}`,
    ...(output ? [open('output', output)] : []),
    ...(errors === 'with output' ? ['exec 4>&3'] : errors ? [open('errors', errors)] : []),
    `exec ${words.join(' ')} <${input ?? '/dev/null'} >&3 2>&4 3>&- 4>&-`,
    '',
  ].join('\n');
}

export async function scriptsOf(spec: RunSpec): Promise<Record<string, string>> {
  const { script, setup, setupOnce, command } = spec;
  const outputs = spec.outputs.map(
    ({ name, file, keep }, i) => `${name}\t${file}\t${keep === null ? '' : keepVariable(i)}\n`,
  );
  return {
    'wrapper.sh': await wrapperScript(),
    'keep.sh': await keepScript(),
    launch: await launchScript(spec),
    'save-shell.sh': await packaged('save-shell.sh'),
    login: await loginScript(spec),
    setup: `${setup}\n`,
    ...(setupOnce && { setupOnce: `${setupOnce}\n` }),
    command: script ? await scriptRunner(script) : `${command}\n`,
    ...(script && { script: command }),
    outputs: outputs.join(''),
    ...(spec.retry.continue ? { continues: '' } : {}),
    ...(hasInputs(spec) && { 'bin/inputs': await packaged('inputs.sh') }),
    ...(spec.step?.isMerge && { 'merge.mjs': await packaged('merge-job.mjs') }),
  };
}

/** Without any of these, no job of the run can start, or be believed. */
export const neededScripts = (spec: RunSpec) => [
  ...['wrapper.sh', 'launch', 'setup', 'command', 'outputs'],
  // An earlier version's jobs had no login script, and no run of it has these keys.
  ...(spec.setupOnce || spec.resources.atOnce ? ['login', 'save-shell.sh'] : []),
  ...(spec.setupOnce ? ['setupOnce'] : []),
  ...(spec.script ? ['script'] : []),
  ...(spec.retry.continue ? ['continues'] : []),
  ...(hasInputs(spec) ? ['bin/inputs'] : []),
  ...(spec.step?.isMerge ? ['merge.mjs'] : []),
];
