/** Writes what the jobs need into the run's folder. */
import { normalize, relative } from 'node:path/posix';
import { leaveAsGone, mustInFolder } from '../../hosts/absence';
import type { Host } from '../../hosts/host';
import { type UploadEntry, upload } from '../../hosts/upload';
import type { LaunchedAttempt } from '../../model/attempt/attempt';
import { batches } from '../../model/lists';
import { filledIn, hasGrown, variablesOf } from '../../model/run/axes';
import type { Removed } from '../../model/run/collection';
import { changedInVersion, type Run, type Upload } from '../../model/run/run';
import { ownFolder, wholeFolderOf } from '../../model/steps/folders';
import { quote } from '../../model/text';
import { filesFrom, inputFiles } from './inputs';
import { moveKept } from './kept';
import { arrayFolder, attemptName, bucketOf, enter, ownPath, relayFolderOf, scriptsFolder } from './layout';
import { originOf } from './origin';
import { type AttemptKey, FolderIsAhead, type Holds, type Staging } from './run-folder';
import { keepVariable, neededScripts, scriptsOf } from './scripts';
import { withoutMessages } from './unshared';

type Variable = [name: string, value: string];

export function chunkVariables(run: Run, { chunk, number }: Pick<LaunchedAttempt, 'chunk' | 'number'>): Variable[] {
  return [['CHUNK_INDEX', String(chunk)], ['CHUNK_ATTEMPT', String(number)], ...variablesOf(run.spec.axes, chunk)];
}

const recordOf = ({ id, source, createdAt, version, spec, origin }: Run) => ({
  id,
  source,
  createdAt,
  version,
  spec,
  origin,
});

/** Format 2 keeps an earlier chunkwatch from adopting a run whose chunks it would number or link wrongly. */
function wholeRecordOf(runs: readonly Run[]) {
  const steps = runs.filter(({ spec }) => spec.step).map(recordOf);
  const own = runs.find(({ spec }) => !spec.step);
  const isPlain = own && steps.length === 0 && !hasGrown(own.spec.axes) && !own.spec.changed && !originOf(own).after;
  if (isPlain) return { format: 1, ...recordOf(own) };
  return { format: 2, ...(own ? recordOf(own) : { id: runs[0]?.spec.step?.whole }), steps };
}

export const distinctUploads = (uploads: readonly Upload[]) => [
  ...new Map(uploads.map((one) => [one.to, one])).values(),
];

/** The whole's run.json is written last, and only it says what the steps are. */
export async function publish(host: Host, folder: string, runs: readonly Run[], uploads: readonly Upload[]) {
  const entries: UploadEntry[] = [...uploads];
  const asFile = (to: string, record: object) => ({ to, text: `${JSON.stringify(record)}\n` });
  for (const { id, version, spec, folder: own } of runs) {
    const within = relative(folder, ownPath(own));
    for (const [name, text] of Object.entries(await scriptsOf(spec)))
      entries.push({ to: `${within}/${scriptsFolder(version)}/${name}`, text, isProgram: name.startsWith('bin/') });
    if (spec.step) entries.push(asFile(`${within}/run.json`, { format: 2, id, version }));
  }
  await upload(host, folder, [...entries, asFile(`${ownFolder}/run.json`, wholeRecordOf(runs.map(withoutMessages)))]);
}

const hasScripts = ({ version, spec }: Run) =>
  neededScripts(spec)
    .map((name) => `[ -e ${scriptsFolder(version)}/${name} ]`)
    .join(' && ');

export async function isWhole(host: Host, run: Run): Promise<boolean> {
  const uploads = run.spec.upload.map(({ to }) => ` && [ -e ${quote(`${wholeFolderOf(run.folder)}/${to}`)} ]`).join('');
  const { code } = await host.run(
    `cd ${quote(ownPath(run.folder))} && [ -e run.json ] && ${hasScripts(run)}${uploads}`,
  );
  return code === 0;
}

/** One line per chunk, so a newline in a value is spelt out. */
export function taskLine(run: Run, attempt: LaunchedAttempt, ofInputs: readonly Variable[]): string {
  const assign = ([name, value]: [string, string]) => `${name}=${quote(value).replaceAll('\n', () => `'$'\\n''`)}`;
  const kept = run.spec.outputs.flatMap(({ keep }, i): [string, string][] =>
    keep === null ? [] : [[keepVariable(i), filledIn(keep, run.spec.axes, attempt.chunk)]],
  );
  const variables = [...chunkVariables(run, attempt), ...kept, ...ofInputs];
  // A checkpoint from other inputs or values must not be taken up, so they are part of the work folder's name.
  const changedIn = changedInVersion(run.spec, attempt.chunk);
  const basis = [attempt.inputs ?? [], changedIn > 0 ? `v${changedIn}` : []].flat();
  if (basis.length > 0) variables.push(['CHUNKWATCH_BASIS', `.${basis.join('.')}`]);
  // Only the first few words of a line are read back.
  if (attempt.inputs !== null) variables.splice(2, 0, ['CHUNKWATCH_DIGEST', String(attempt.inputs)]);
  return `${attempt.task} ${variables.map(assign).join(' ')}\n`;
}

export function jobText(run: Run, array: number, script: Staging['script']): string {
  const wrapper = quote(`${ownPath(run.folder)}/${scriptsFolder(run.version)}/wrapper.sh`);
  const call = `exec bash ${wrapper} ${quote(run.folder)} ${array} ${script.jobId} ${script.task} ${script.node}`;
  const asPlain = script.asPlain.length > 0 ? [`export CHUNKWATCH_AS_PLAIN=${quote(script.asPlain.join('\n'))}`] : [];
  return ['#!/bin/bash', ...script.lines, ...asPlain, call, ''].join('\n');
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
    enter(run.folder),
    'mark() { mkdir -p "status/${1%/*}" && { echo marked',
    ...measure,
    '} >>"status/$1"; }',
    ...calls,
  ];
  await mustInFolder(host, script.join('\n'), { timeoutMs: 600_000 });
  await moveKept(host, run, attempts);
}

const keeperOf = (run: Run) => quote(originOf(run).keeper ?? '');

const keeperFile = (run: Run) => quote(`${ownPath(wholeFolderOf(run.folder))}/keeper`);

/** Only the chunkwatch that adopted a run last may submit for it, or delete its files. */
export const isKeeper = (run: Run) =>
  `[ ! -e ${keeperFile(run)} ] || [ "$(cat ${keeperFile(run)})" = ${keeperOf(run)} ] || { echo 'Another chunkwatch has adopted this run. Remove it here without its files, or remove it and adopt it again.' >&2; exit 1; }`;

export async function takeOver(host: Host, run: Run): Promise<void> {
  // The new keeper numbers its messages anew, so the marks of earlier ones would pass for theirs.
  await host.must(`echo ${keeperOf(run)} >${keeperFile(run)} && rm -rf ${quote(`${relayFolderOf(run.folder)}/told`)}`);
}

export async function revoke(host: Host, folder: string, attempts: readonly AttemptKey[]): Promise<void> {
  for (const batch of batches(attempts, 1000)) {
    // Whether each was taken shows in the next reading of its status.
    const buckets = [...new Set(batch.map(({ chunk }) => `status/${bucketOf(chunk)}`))].join(' ');
    await mustInFolder(
      host,
      `${enter(folder)}
       mkdir -p ${buckets} 2>/dev/null
       set -C; for name in ${batch.map(attemptName).join(' ')}; do echo revoked >"status/$name"; done 2>/dev/null; true`,
    );
  }
}

export async function askToStop(host: Host, folder: string, attempts: readonly AttemptKey[]): Promise<void> {
  for (const batch of batches(attempts, 1000)) {
    const names = batch.map(attemptName).join(' ');
    await mustInFolder(host, `${enter(folder)}\nfor name in ${names}; do echo >"status/$name.stop" || exit; done`);
  }
}

export async function writeHolds(host: Host, run: Run, holds: Holds): Promise<void> {
  const script = `${enter(run.folder)}\n${isKeeper(run)}\ncat >holds.json.part && mv -f holds.json.part holds.json`;
  await mustInFolder(host, script, { input: Buffer.from(`${JSON.stringify(holds)}\n`) });
}

export async function stage(host: Host, run: Run, staging: Staging): Promise<void> {
  const { array, attempts, replaced, script, mayReplace } = staging;
  const buckets = [...new Set(attempts.map(({ chunk }) => bucketOf(chunk)))];
  const folders = ['status', 'logs', 'out', 'work'].flatMap((kind) => buckets.map((bucket) => `${kind}/${bucket}`));
  const { stdout } = await mustInFolder(
    host,
    `${enter(run.folder)}
     ${isKeeper(run)}
     ${hasScripts(run)} || ${leaveAsGone(`The run's scripts are gone from ${run.folder}`)}
     ${mayReplace ? '' : `[ ! -e arrays/${array.number}/job.sh ] || { echo taken; exit; }`}
     mkdir -p ${folders.join(' ')} || exit
     for name in ${replaced.map(attemptName).join(' ')}; do echo revoked >>"status/$name" || exit; done`,
  );
  if (stdout.length > 0) throw new FolderIsAhead(`The run's folder has an array ${array.number} already.`);
  const inputs = staging.inputs && inputFiles(run, staging.inputs);
  await upload(host, arrayFolder(run.folder, array.number), [
    ...(inputs ? filesFrom(inputs.pieces) : []),
    { to: 'tasks', text: attempts.map((one) => taskLine(run, one, inputs?.variablesOf(one.chunk) ?? [])).join('') },
    { to: 'array.json', text: `${JSON.stringify(array)}\n` },
    { to: 'job.sh', text: jobText(run, array.number, script) },
  ]);
}

/** Jobs of an array that the caller does not know of may be running. */
const mayErase = (run: Run, lastArray: number) => `${isKeeper(run)}
  for job in arrays/*/job.sh; do
    number=\${job#arrays/}
    [ ! -e "$job" ] || [ "\${number%/*}" -le ${lastArray} ] || { echo 'Another chunkwatch has submitted jobs for this run. Remove it here without its files, and adopt it again.' >&2; exit 1; }
  done`;

export async function checkKeeper(host: Host, run: Run, lastArray: number): Promise<void> {
  await mustInFolder(host, `${enter(run.folder)}\n${mayErase(run, lastArray)}`);
}

export async function erase(host: Host, run: Run, lastArray: number, what: Removed): Promise<void> {
  const folder = quote(wholeFolderOf(run.folder));
  const isOurs = `cd ${quote(ownPath(run.folder))} && grep -q ${quote(`"id":"${run.id}"`)} run.json || { echo ${quote(`${run.folder} is no longer this run's folder.`)} >&2; exit 1; }`;
  // The mark that it is ours goes last, so that a deletion which is cut short can be repeated.
  const allButMark = `find ${folder}/ -mindepth 1 -depth ! -name run.json ! -name ${ownFolder} -delete 2>/dev/null`;
  // Any other file that a chunk left there is in no result. Unlike a path given to rm, find follows no link.
  const declaredOutputs = [
    '[ -d out ] || exit 0',
    ...run.spec.outputs.flatMap(({ file, mergeTo }) => {
      if (mergeTo !== undefined) return [];
      const pattern = `out/*/*/${normalize(file).replace(/[\\*?[]/g, '\\$&')}`;
      const depth = pattern.split('/').length - 1;
      return `find out -mindepth ${depth} -maxdepth ${depth} -path ${quote(pattern)} -exec rm -rf -- {} + || exit`;
    }),
    'find out -depth -type d -empty -delete',
  ];
  const script = [
    isOurs,
    mayErase(run, lastArray),
    ...(what === 'everything' ? ['cd /', allButMark, `rm -rf -- ${folder}`] : declaredOutputs),
  ];
  await host.must(script.join('\n'), { timeoutMs: 3_600_000 });
}
