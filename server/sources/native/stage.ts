/** Writes what the jobs need into the run's folder. */
import { readFile } from 'node:fs/promises';
import { ownFolder } from '../../formats/run-file';
import type { Host } from '../../hosts/host';
import { upload } from '../../hosts/upload';
import type { Attempt } from '../../model/attempt/attempt';
import { filledIn, variablesOf } from '../../model/run/axes';
import type { Run, Upload } from '../../model/run/run';
import { quote, quotePath } from '../../model/text';
import { packageFile } from '../../system/paths';
import type { AttemptKey, Staging } from '../launcher';
import { arrayFolder, attemptName, bucketOf, ownPath, scriptsFolder } from './layout';

export function chunkVariables(run: Run, { chunk, number }: Pick<Attempt, 'chunk' | 'number'>): [string, string][] {
  return [['CHUNK_INDEX', String(chunk)], ['CHUNK_ATTEMPT', String(number)], ...variablesOf(run.spec.axes, chunk)];
}

/** `setup` and `command` stay files of their own, so that bash's line numbers are the user's. */
function launchScript({ spec }: Run): string {
  return [
    '[ -z "${CHUNKWATCH_PATH:-}" ] || PATH=$CHUNKWATCH_PATH:$PATH',
    ...spec.env.map(([name, value]) => `export ${name}=${quote(value)}`),
    'cd -- "$CHUNK_RUN_DIR" || exit',
    ...(spec.directory === null ? [] : [`cd -- ${quotePath(spec.directory)} || exit`]),
    '. "$CHUNKWATCH_SCRIPTS/setup"',
    // In a login shell `exit` runs ~/.bash_logout, where -e would turn any failing line into exit 1.
    'exit() { local code=${1:-$?}; set +e; builtin exit "$code"; }',
    'set -eo pipefail',
    'phase run',
    '. "$CHUNKWATCH_SCRIPTS/command"',
    '',
  ].join('\n');
}

const keepVariable = (output: number) => `CHUNKWATCH_KEEP_${output}`;

export async function publish(host: Host, run: Run, uploads: readonly Upload[]): Promise<void> {
  const { id, source, createdAt, version, spec, origin } = run;
  const script = (name: string, text: string) => ({ to: `${ownFolder}/${scriptsFolder(version)}/${name}`, text });
  const outputs = spec.outputs.map(
    ({ name, file, keep }, i) => `${name}\t${file}\t${keep === null ? '' : keepVariable(i)}\n`,
  );
  await upload(host, run.folder, [
    ...uploads,
    script('wrapper.sh', await readFile(packageFile('dist', 'wrapper.sh'), 'utf8')),
    script('launch', launchScript(run)),
    script('setup', `${spec.setup}\n`),
    script('command', `${spec.command}\n`),
    script('outputs', outputs.join('')),
    {
      to: `${ownFolder}/run.json`,
      text: `${JSON.stringify({ format: 1, id, source, createdAt, version, spec, origin })}\n`,
    },
  ]);
}

/** One line per chunk, so a newline in a value is spelt out. */
function taskLine(run: Run, attempt: Attempt): string {
  const assign = ([name, value]: [string, string]) => `${name}=${quote(value).replaceAll('\n', () => `'$'\\n''`)}`;
  const kept = run.spec.outputs.flatMap(({ keep }, i): [string, string][] =>
    keep === null ? [] : [[keepVariable(i), filledIn(keep, run.spec.axes, attempt.chunk)]],
  );
  return `${attempt.task} ${[...chunkVariables(run, attempt), ...kept].map(assign).join(' ')}\n`;
}

export function jobText(run: Run, array: number, script: Staging['script']): string {
  const wrapper = quote(`${ownPath(run)}/${scriptsFolder(run.version)}/wrapper.sh`);
  const call = `exec bash ${wrapper} ${quote(run.folder)} ${array} ${script.jobId} ${script.task} ${script.node}`;
  return ['#!/bin/bash', ...script.lines, call, ''].join('\n');
}

export async function markDone(host: Host, run: Run, attempts: readonly AttemptKey[]): Promise<void> {
  const measure = run.spec.outputs
    .filter(({ keep }) => keep === null)
    .map(
      ({ name, file }) =>
        `if sum=$(cksum 2>/dev/null <"out/$1/"${quote(file)}); then echo "output \${sum#* } \${sum% *} "${quote(name)}; fi 2>/dev/null`,
    );
  const calls = attempts.map((attempt) => `mark ${attemptName(attempt)} || exit`);
  const script = [
    `cd ${quote(ownPath(run))} || exit`,
    'mark() { { echo marked',
    ...measure,
    '} >>"status/$1"; }',
    ...calls,
  ];
  await host.must(script.join('\n'), { timeoutMs: 600_000 });
}

const keeperOf = ({ origin }: Run) => quote((origin as { keeper?: string } | null)?.keeper ?? '');

/** Only the chunkwatch that adopted a run last may submit for it. */
const isKeeper = (run: Run) =>
  `[ ! -e keeper ] || [ "$(cat keeper)" = ${keeperOf(run)} ] || { echo 'Another chunkwatch has adopted this run. Remove it here, or remove it and adopt it again.' >&2; exit 1; }`;

export async function takeOver(host: Host, run: Run): Promise<void> {
  await host.must(`echo ${keeperOf(run)} >${quote(ownPath(run))}/keeper`);
}

export async function stage(host: Host, run: Run, { array, attempts, replaced, script }: Staging): Promise<void> {
  const buckets = [...new Set(attempts.map(({ chunk }) => bucketOf(chunk)))];
  const folders = ['status', 'logs', 'out', 'work'].flatMap((kind) => buckets.map((bucket) => `${kind}/${bucket}`));
  await host.must(`cd ${quote(ownPath(run))} && mkdir -p ${folders.join(' ')} || exit
     ${isKeeper(run)}
     for name in ${replaced.map(attemptName).join(' ')}; do echo revoked >>"status/$name" || exit; done`);
  await upload(host, arrayFolder(run, array.number), [
    { to: 'tasks', text: attempts.map((attempt) => taskLine(run, attempt)).join('') },
    { to: 'array.json', text: `${JSON.stringify(array)}\n` },
    { to: 'job.sh', text: jobText(run, array.number, script) },
  ]);
}

export async function remove(host: Host, run: Run, what: 'outputs' | 'everything'): Promise<void> {
  const [folder, own] = [quote(run.folder), quote(ownPath(run))];
  const isOurs = `grep -q ${quote(`"id":"${run.id}"`)} ${own}/run.json || { echo ${quote(`${run.folder} is no longer this run's folder.`)} >&2; exit 1; }`;
  // The mark that it is ours goes last, so that a deletion which is cut short can be repeated.
  const everything = `find ${folder}/ -mindepth 1 -depth ! -name run.json ! -name ${ownFolder} -delete 2>/dev/null; rm -rf -- ${folder}`;
  await host.must(
    `[ -e ${folder} ] || exit 0\n${isOurs}\n${what === 'outputs' ? `rm -rf -- ${own}/out` : everything}`,
    { timeoutMs: 3_600_000 },
  );
}
