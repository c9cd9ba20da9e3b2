/** How a job was submitted and where it writes, from its entry in `qstat -f`. */
import { posix } from 'node:path';
import type { Job } from '../../model/cluster/job';
import { literally } from '../../model/cluster/log-paths';
import { type LogPlace, type Origin, withoutSecrets } from '../../model/cluster/origin';
import type { Dialect } from './dialects';
import type { Fields } from './fields';
import { openPbsRules, torqueRules } from './script';

type Variables = Record<string, string>;
type Named = Pick<Job, 'id' | 'task' | 'name'>;

/** PBS puts a backslash before a comma in a value, and Torque does not. */
function variablesIn(list: string, { isTorque }: Dialect): Variables {
  const settings = list.matchAll(/([^=,]+)=((?:[^,\\]+|\\.?|,(?![A-Za-z_][\w%]*=))*)/g);
  const plain = (value: string) =>
    isTorque ? value : value.replace(/\\(.)/g, (_, sign: string) => (sign === 'n' ? '\n' : sign));
  return Object.fromEntries([...settings].map(([, name = '', value = '']) => [name, plain(value)]));
}

/** Torque's node fills in the job's variables. Null if one of them is not known here. */
function filledIn(path: string, { id, task, name }: Named, variables: Variables): string | null {
  const own: Record<string, string | undefined> = {
    PBS_JOBID: id.replace('[]', '[{task}]'),
    PBS_JOBNAME: literally(name) + (task === null ? '' : '-{task}'),
    PBS_ARRAYID: task === null ? '' : '{task}',
  };
  const given: Record<string, string | undefined> = {
    HOME: variables.PBS_O_HOME,
    USER: variables.PBS_O_LOGNAME,
    ...variables,
  };
  const parts = path.split(/\$(?:\{(\w+)\}|(\w+))/).flatMap((part: string | undefined, at) => {
    if (part === undefined) return [];
    if (at % 3 === 0) return literally(part);
    const value = given[part];
    return own[part] ?? (value === undefined ? null : literally(value));
  });
  return parts.includes(null) ? null : parts.join('');
}

function logsOf(fields: Fields, job: Named, variables: Variables, { isTorque }: Dialect): LogPlace[] {
  const { id, task, name } = job;
  const { Join_Path: joined, Keep_Files: kept = '' } = fields;
  const suffix = task === null ? '' : `${isTorque ? '-' : '.'}{task}`;
  const patternOf = (letter: 'o' | 'e'): string | null => {
    const path = (letter === 'o' ? fields.Output_Path : fields.Error_Path)?.replace(/^[^:/]*:/, '');
    const home = variables.PBS_O_HOME;
    // `-k` leaves the file at home under its default name, unless it has a `d` for writing straight to its path.
    if (kept.includes(letter) && !kept.includes('d'))
      return home ? literally(`${home}/${name}.${letter}${Number.parseInt(id, 10)}`) + suffix : null;
    if (!path?.startsWith('/') || /^\/dev\/null\b/.test(path)) return null;
    if (isTorque) {
      const pattern = filledIn(task === null ? path : path.replace(new RegExp(`-${task}$`), ''), job, variables);
      return pattern && pattern + suffix;
    }
    const pattern = task === null ? literally(path) : literally(path).replaceAll('^array_index^', '{task}');
    return path.endsWith('/') ? `${pattern}${id.replace('[]', '[{task}]')}.${letter === 'o' ? 'OU' : 'ER'}` : pattern;
  };
  const paths = [joined !== 'eo' && patternOf('o'), joined !== 'oe' && patternOf('e')];
  return paths.flatMap((path) => (path ? { path } : []));
}

/** The line has lost its quotes. Null where a word is left over, as after a value with a space in it. */
function readLine(line: string, { isTorque }: Dialect): { options: string[]; rest: string[] } | null {
  const { withValue } = isTorque ? torqueRules : openPbsRules;
  const words = line.split(' ').filter(Boolean);
  const options: string[] = [];
  const rest: string[] = [];
  for (let at = 0; at < words.length; at++) {
    const word = words[at] ?? '';
    if (word === '--') return rest.length === 0 ? { options, rest: words.slice(at) } : null;
    const takesNext = new RegExp(`^-[^${withValue}]*[${withValue}]$`).test(word);
    // Only Torque takes options after the script.
    if (word.startsWith('-') && rest.length > 0 && !isTorque) return null;
    if (word.startsWith('-')) options.push(...words.slice(at, (takesNext ? ++at : at) + 1));
    else rest.push(word);
  }
  return rest.length > 1 ? null : { options, rest };
}

const valuesOf = (options: readonly string[], flag: string) => options.filter((_, at) => options[at - 1] === flag);

/** What the entry tells of the request, where the line cannot be read. */
function requestOf(fields: Fields): string[] {
  const names = fields['Resource_List.select'] ? ['select', 'place', 'walltime'] : ['nodes', 'mem', 'pmem', 'walltime'];
  const limits = names.flatMap((name) => {
    const value = fields[`Resource_List.${name}`];
    return value ? ['-l', `${name}=${value}`] : [];
  });
  return [...(fields.Account_Name ? ['-A', fields.Account_Name] : []), ...limits];
}

function wordsOf(fields: Fields, folder: string, variables: Variables, dialect: Dialect): Origin {
  const { line, withheld } = withoutSecrets(fields.Submit_arguments ?? fields.submit_args ?? '', '-v');
  const read = readLine(line, dialect);
  const settings = valuesOf(read?.options ?? [], '-v').flatMap((list) => list.split(/,(?=\w+(?:[=,]|$))/));
  const passed = settings.map((setting) => /^([^=]*)(?:=(.*))?$/.exec(setting) ?? []);
  const named = passed.flatMap(([, name = '', value]) => (value === undefined ? name : []));
  const entries = Object.entries(variables);
  const environment = {
    given: Object.fromEntries(entries.filter(([name]) => [...named, ...withheld].includes(name))),
    inherited: Object.fromEntries(entries.filter(([name]) => !passed.some(([, typed]) => typed === name))),
  };
  const told = { environment, ...(withheld.length > 0 && { withheld }) };
  // The word that passes for the script may be the rest of a value.
  const isCut = passed.some(([, name = '', value]) => value !== undefined && variables[name]?.startsWith(`${value} `));
  const [word, command, ...args] = read?.rest ?? [];
  const [typedArgs] = valuesOf(read?.options ?? [], '-F');
  const hasLostArgs = args.length > 1 || typedArgs !== fields.job_arguments?.replace(/^"(.*)"$/, '$1');
  if (!read || isCut || hasLostArgs) return { ...told, doubtfulLine: `qsub ${line}`, someOptions: requestOf(fields) };
  const options = read.options.filter((one, at) => one !== '-F' && read.options[at - 1] !== '-F');
  if (word === '--') return { ...told, options, args, ...(command && { command }) };
  const scriptPath = word === undefined ? null : posix.resolve(folder, word);
  return {
    ...told,
    options,
    args: typedArgs === undefined ? [] : [typedArgs],
    scriptPath,
    ...(scriptPath && { scriptFile: scriptPath }),
  };
}

/** `fields` are those of the array, where it has an entry of its own. */
export function originOf(fields: Fields, job: Named, dialect: Dialect): Origin {
  const variables = variablesIn(fields.Variable_List ?? '', dialect);
  const folder = variables.PBS_O_WORKDIR;
  return {
    logs: logsOf(fields, job, variables, dialect),
    ...(folder && { folder, ...wordsOf(fields, folder, variables, dialect) }),
  };
}
