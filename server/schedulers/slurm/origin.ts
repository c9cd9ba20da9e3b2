/** How a job was submitted, from what `squeue`, `sacct` and its script each tell. */
import { posix } from 'node:path';
import type { Job } from '../../model/cluster/job';
import { literally } from '../../model/cluster/log-paths';
import type { Origin } from '../../model/cluster/origin';
import { logsOf, type Site } from './logs';
import { type Option, optionAt, readSubmitLine, type SubmitLine } from './submit-line';

const given = (text = '') => (text === '' || text === 'N/A' || text === '(null)' ? null : text);

/** From `squeue`, whose `Command` is the script's path and then its arguments. */
export function listedOrigin(
  fields: Record<'folder' | 'output' | 'error' | 'command', string | undefined>,
  job: Job,
  site: Site,
): Origin {
  const { folder = '' } = fields;
  // Where none was typed, squeue shows the default of a plain job.
  const typed = (path: string | undefined) =>
    job.task !== null && /\/slurm-\d+(?:_\d+)?\.out$/.test(path ?? '') ? null : given(path);
  const command = given(fields.command) ?? '';
  const end = command.indexOf(' ', command.startsWith(`${folder}/`) ? folder.length : 0);
  return {
    workFolder: folder,
    logs: logsOf({ output: typed(fields.output), error: typed(fields.error), folder }, job, site),
    ...(command.startsWith('/') && { scriptFile: posix.normalize(end < 0 ? command : command.slice(0, end)) }),
  };
}

/** The options of the `#SBATCH` lines above the first command. */
function directivesOf(script: string): Option[] {
  const head = /^(?:[ \t]*(?:#.*)?\n)*/.exec(script)?.[0] ?? '';
  const words = [...head.matchAll(/^#SBATCH\s(.*)/gm)].flatMap(([, line = '']) =>
    [...line.matchAll(/(?:"[^"]*"|'[^']*'|[^\s"'#])+|#.*/g)].flatMap(([word]) =>
      word.startsWith('#') ? [] : word.replace(/"([^"]*)"|'([^']*)'/g, '$1$2'),
    ),
  );
  return words.flatMap((_, at) => optionAt(words, at) ?? []);
}

const lastOf = (options: readonly Option[], name: string) =>
  options.findLast((one) => one.name === name)?.value ?? null;

/** Null where `--chdir` has left no trace of it. */
function submitFolder(workFolder: string, chdir: string | null): string | null {
  if (chdir === null) return workFolder;
  const way = posix.normalize(chdir).replace(/\/$/, '');
  if (way === '.') return workFolder;
  return !way.startsWith('/') && workFolder.endsWith(`/${way}`) ? workFolder.slice(0, -way.length - 1) || '/' : null;
}

/** The word that was taken for the script may be the rest of a value with a space in it. */
function isScriptWord(
  { rest: [word = '', ...args] }: SubmitLine,
  path: string | null,
  origin: Origin,
  job: Job,
): boolean {
  const isItsFile = origin.scriptFile === path;
  if (isItsFile && origin.fileWas && origin.fileWas !== 'missing') return true;
  return posix.basename(word) === job.name || (args.length === 0 && (isItsFile || path === null));
}

function fromLine(line: SubmitLine, folder: string | null, origin: Origin, job: Job): Origin {
  const [word, ...args] = line.rest;
  const options = line.options.flatMap(({ words }) => words);
  if (word === undefined) return { options, args, scriptPath: null, ...(line.wrapped && { script: line.wrapped }) };
  const path = word.startsWith('/') ? posix.normalize(word) : folder && posix.join(folder, word);
  const file = { ...(path && origin.scriptFile === undefined && { scriptFile: path }) };
  if (!isScriptWord(line, path, { ...origin, ...file }, job)) return file;
  // `a b` may have been one argument or two.
  return { ...file, options, scriptPath: path, ...(args.length > 1 ? { args: null, likelyArgs: args } : { args }) };
}

export function infer(job: Job, known: Origin, site: Site): Origin {
  const { workFolder, line: text, script = null } = known;
  if (!workFolder) return known;
  const line = text ? readSubmitLine(text, { name: job.name, folder: workFolder, script }) : null;
  const all = [...directivesOf(script ?? ''), ...(line?.options ?? [])];
  const chdir = lastOf(all, 'chdir');
  const folder = known.isMoved && chdir === null ? null : submitFolder(workFolder, chdir);
  const words = line ? fromLine(line, folder, known, job) : {};
  const origin: Origin = { ...known, options: null, args: null, scriptPath: null, ...words, folder };
  origin.doubtfulLine = origin.args === null ? (text ?? null) : null;
  if (folder !== workFolder) {
    origin.isMoved = true;
    // squeue has looked for the script where the job starts, and so may have named another file.
    if (origin.fileWas === 'unchanged' && origin.scriptFile !== origin.scriptPath) {
      delete origin.script;
      origin.fileWas = 'changed';
    }
  }
  if (origin.logs) return origin;
  const logs = logsOf({ output: lastOf(all, 'output'), error: lastOf(all, 'error'), folder: workFolder }, job, site);
  const mayYetBeRead = origin.scriptFile !== undefined && origin.fileWas === undefined;
  if (mayYetBeRead) return origin;
  if (origin.options && (origin.script || lastOf(all, 'output'))) return { ...origin, logs };
  return { ...origin, likelyLogs: [`slurm-${literally(job.id)}${job.task === null ? '' : '_{task}'}.out`] };
}
