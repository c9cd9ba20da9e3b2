/** Writes what the jobs need into the run's folder. */
import { readFile } from 'node:fs/promises';
import { ownFolder } from '../../formats/run-file';
import type { Host } from '../../hosts/host';
import { upload } from '../../hosts/upload';
import type { Attempt } from '../../model/attempt';
import { variablesOf } from '../../model/axes';
import type { Run } from '../../model/run';
import { quote, quotePath } from '../../model/text';
import { packageFile } from '../../system/paths';
import type { Staging } from '../launcher';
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

export async function create(host: Host, run: Run): Promise<void> {
  const { id, source, createdAt, spec } = run;
  const script = (name: string, text: string) => ({ to: `${ownFolder}/${scriptsFolder}/${name}`, text });
  await upload(host, 'transfer', run.folder, [
    ...spec.upload,
    script('wrapper.sh', await readFile(packageFile('dist', 'wrapper.sh'), 'utf8')),
    script('launch', launchScript(run)),
    script('setup', `${spec.setup}\n`),
    script('command', `${spec.command}\n`),
    script('outputs', spec.outputs.map(({ name, file }) => `${name}\t${file}\n`).join('')),
    { to: `${ownFolder}/run.json`, text: `${JSON.stringify({ format: 1, id, source, createdAt, spec }, null, 2)}\n` },
  ]);
}

/** One line per task, so a newline in a value is spelt out. */
function taskLine(run: Run, attempt: Attempt): string {
  const assign = ([name, value]: [string, string]) => `${name}=${quote(value).replaceAll('\n', () => `'$'\\n''`)}`;
  return `${attempt.task} ${chunkVariables(run, attempt).map(assign).join(' ')}\n`;
}

export async function stage(host: Host, run: Run, { array, attempts, replaced, script }: Staging): Promise<void> {
  const buckets = [...new Set(attempts.map(({ chunk }) => bucketOf(chunk)))];
  const folders = ['status', 'logs', 'out'].flatMap((kind) => buckets.map((bucket) => `${kind}/${bucket}`));
  await host.must(
    'files',
    `cd ${quote(ownPath(run))} && mkdir -p ${folders.join(' ')} || exit
     for name in ${replaced.map(attemptName).join(' ')}; do echo revoked >>"status/$name" || exit; done`,
  );
  const wrapper = quote(`${ownPath(run)}/${scriptsFolder}/wrapper.sh`);
  const call = `exec bash ${wrapper} ${quote(run.folder)} ${array.number} ${script.jobId} ${script.task} ${script.node}`;
  await upload(host, 'files', arrayFolder(run, array.number), [
    { to: 'tasks', text: attempts.map((attempt) => taskLine(run, attempt)).join('') },
    { to: 'array.json', text: `${JSON.stringify({ name: array.name, resources: array.resources })}\n` },
    { to: 'job.sh', text: ['#!/bin/bash', ...script.lines, call, ''].join('\n') },
  ]);
}
