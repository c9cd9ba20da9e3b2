/** Reads `qstat -xml -j`. The text form joins arguments and variables by commas, so that they cannot be told apart. */
import { posix } from 'node:path';
import { XMLParser } from 'fast-xml-parser';
import { inFolder, literally } from '../../model/cluster/log-paths';
import type { LogPlace, Origin } from '../../model/cluster/origin';
import { oneLine } from '../../model/text';
import { unreadable } from '../commands';
import type { JobDetails } from '../scheduler';
import { type Element, itemsOf, textOf } from './elements';
import { isArray, isBinary, optionsOf, variablesOf } from './options';

const xml = new XMLParser({ parseTagValue: false, trimValues: false });

export const defaultLog = (name: string, letter: 'o' | 'e', id: string, isOfArray: boolean) =>
  literally(`${name}.${letter}${id}`) + (isOfArray ? '.{task}' : '');

/** As `expand_path` and `sge_get_path` of 8.1.9. */
function logsOf(job: Element, home: string): LogPlace[] {
  const [id = '', name = '', user = ''] = ['JB_job_number', 'JB_job_name', 'JB_owner'].map((key) => textOf(job, key));
  const meanings: Record<string, string | undefined> = {
    HOME: literally(home),
    USER: literally(user),
    JOB_ID: id,
    JOB_NAME: literally(name),
    TASK_ID: isArray(job) ? '{task}' : '0',
    HOSTNAME: '{host}',
    $: '$',
  };
  const placeOf = (key: string, letter: 'o' | 'e'): LogPlace[] => {
    const paths = itemsOf(job, key);
    // A path for one host only, or in another user's home, is not followed.
    if (paths.some((one) => textOf(one, 'PN_host'))) return [];
    const typed = literally(textOf(paths[0], 'PN_path') ?? '').replace(
      new RegExp(`^~(?:${user.replace(/\W/g, '\\$&')})?(?=/|$)`),
      '$$HOME',
    );
    if (typed.startsWith('~') || typed === '/dev/null') return [];
    const filled = typed.replace(
      /\$(HOME|USER|JOB_ID|JOB_NAME|TASK_ID|HOSTNAME|\$)/g,
      (_, word: string) => meanings[word] ?? '',
    );
    const path = inFolder(textOf(job, 'JB_cwd') ?? home, filled === '.' ? '' : filled);
    const nameInFolder = defaultLog(name, letter, id, isArray(job));
    if (path.endsWith('/')) return [{ path: path + nameInFolder }];
    return [{ path, ...(!/\{(?:task|host)\}/.test(path) && { nameInFolder }) }];
  };
  const isMerged = /^(?:true|1)$/.test(textOf(job, 'JB_merge_stderr') ?? '');
  return [...placeOf('JB_stdout_path_list', 'o'), ...(isMerged ? [] : placeOf('JB_stderr_path_list', 'e'))];
}

function originOf(job: Element, spool: string | null): Origin {
  const { own, environment } = variablesOf(job);
  const { WORKDIR: folder, HOME: home } = own;
  const file = textOf(job, 'JB_script_file');
  if (!folder || !home || !file) return {};
  const words = {
    folder,
    workFolder: textOf(job, 'JB_cwd') ?? home,
    options: optionsOf(job),
    args: itemsOf(job, 'JB_job_args').map((one) => textOf(one, 'ST_name') ?? ''),
    logs: logsOf(job, home),
    environment,
  };
  if (isBinary(job)) return { ...words, command: file };
  const scriptPath = file === 'STDIN' ? null : posix.resolve(folder, file);
  const copy = textOf(job, 'JB_exec_file');
  return {
    ...words,
    scriptPath,
    ...(scriptPath && { scriptFile: scriptPath }),
    ...(spool && copy && { scriptCopies: [`${spool}/${copy}`] }),
  };
}

/** `spool` is the qmaster's folder, in which classic spooling keeps a copy of each script. */
export function parseInspection(output: string, spool: string | null): Map<string, JobDetails> {
  if (output.includes('<unknown_jobs')) return new Map();
  const document = /<djob_info>[\s\S]*<\/djob_info>/.exec(output)?.[0];
  if (!document) throw unreadable('qstat', output);
  const jobs = itemsOf(xml.parse(document) as Element, 'djob_info');
  return new Map(
    jobs.map((job) => [textOf(job, 'JB_job_number') ?? '', { reason: errorOf(job), origin: originOf(job, spool) }]),
  );
}

function errorOf(job: Element): string | null {
  const [message] = itemsOf(job, 'JB_ja_tasks').flatMap((task) => itemsOf(task, 'JAT_message_list'));
  const error = textOf(message, 'QIM_message')?.replace(/^(?:\S+ \S+ \[[\d:]+\]: )?(?:error: )?/, '');
  return error ? `Grid Engine says: ${oneLine(error)}` : null;
}
