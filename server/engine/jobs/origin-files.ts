/** What only the cluster's files can tell of a job's origin: its script, and which file is its log. */
import { posix } from 'node:path';
import type { FoundFile, JobFiles } from '../../hosts/job-files';
import type { Job } from '../../model/cluster/job';
import { inFolder, pathOf } from '../../model/cluster/log-paths';
import { asScript, keptVariables, maxScriptBytes, type Origin } from '../../model/cluster/origin';

interface JobWithOrigin {
  job: Job;
  origin: Origin;
}

/** Times are in whole seconds, and the file server has a clock of its own. */
const clockSlackMs = 2000;

export const wantsScriptFile = ({ scriptFile, scriptCopies, fileWas }: Origin) =>
  fileWas === undefined && (scriptFile ?? scriptCopies) !== undefined;

export const wantsFolderCheck = ({ logs = [] }: Origin) => logs.some(({ nameInFolder }) => nameInFolder !== undefined);

export const wantsSearch = ({ logs, likelyLogs, wasSearched }: Origin) => !logs && !wasSearched && Boolean(likelyLogs);

function scriptOf({ job, origin }: JobWithOrigin, found: ReadonlyMap<string, FoundFile>): Origin {
  if (!wantsScriptFile(origin)) return {};
  const file = found.get(origin.scriptFile ?? '');
  // A requeue moves the time of submission.
  const submittedAt = job.restarts ? 0 : (job.submittedAt ?? 0);
  // A copy that is older than the job was left by another of the same id.
  const copy = origin.scriptCopies
    ?.map((path) => found.get(path))
    .find((one) => one && one.changedAt > submittedAt - 60_000);
  const isUnchanged = !origin.script && !copy && file && file.changedAt + clockSlackMs <= submittedAt;
  const script = asScript((isUnchanged ? file : copy)?.text ?? '');
  return { fileWas: isUnchanged ? 'unchanged' : file ? 'changed' : 'missing', ...(script && { script }) };
}

function logsOf({ job, origin }: JobWithOrigin, folders: ReadonlySet<string>, found: readonly string[]): Origin {
  if (wantsFolderCheck(origin)) {
    const logs = origin.logs?.map(({ path, nameInFolder }) => ({
      path: nameInFolder && folders.has(pathOf(path, job) ?? '') ? `${path}/${nameInFolder}` : path,
    }));
    return logs ? { logs } : {};
  }
  if (!wantsSearch(origin)) return {};
  const logs = (origin.likelyLogs ?? []).flatMap((name) => {
    const path = found.find((one) => posix.basename(one) === pathOf(name, job));
    return path ? { path: inFolder(posix.dirname(path), name) } : [];
  });
  return { wasSearched: true, ...(logs.length > 0 && { logs }) };
}

/** What is new of each. `folders` are where logs are likely to be. */
export async function lookAtFiles(
  files: JobFiles,
  all: readonly JobWithOrigin[],
  folders: () => string[],
): Promise<Origin[]> {
  const pathsFor = (
    wants: (origin: Origin) => boolean,
    paths: (one: JobWithOrigin) => (string | null | undefined)[],
  ) => [
    ...new Set(all.filter(({ origin }) => wants(origin)).flatMap((one) => paths(one).flatMap((path) => path ?? []))),
  ];
  const scripts = await files.read(
    pathsFor(wantsScriptFile, ({ origin }) => [origin.scriptFile, ...(origin.scriptCopies ?? [])]),
    maxScriptBytes + 1,
  );
  const logFolders = await files.foldersAmong(
    pathsFor(wantsFolderCheck, ({ job, origin }) => origin.logs?.map(({ path }) => pathOf(path, job)) ?? []),
  );
  const names = pathsFor(wantsSearch, ({ job, origin }) => origin.likelyLogs?.map((name) => pathOf(name, job)) ?? []);
  const found = names.length > 0 ? await files.find(names, folders()) : [];
  return all.map((one) => {
    const { environment } = one.origin;
    const news = { ...scriptOf(one, scripts), ...logsOf(one, logFolders, found) };
    return { ...news, ...(environment && variablesOf({ ...one.origin, ...news }, environment)) };
  });
}

export const variablesOf = ({ script, command, args }: Origin, environment: NonNullable<Origin['environment']>) =>
  keptVariables(environment, [script, command, ...(args ?? [])].join(' '));
