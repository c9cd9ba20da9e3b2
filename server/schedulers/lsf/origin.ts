/** How a job was submitted and where it writes, from the long form of `bjobs` and `bhist`. */
import { posix } from 'node:path';
import type { JobRef } from '../../model/cluster/job';
import { inFolder, literally } from '../../model/cluster/log-paths';
import type { LogPlace, Origin } from '../../model/cluster/origin';
import { mebibyte } from '../../model/units';
import type { Counting } from './directives';
import { type Block, fieldOf, limitsOf, slotsIn } from './long-form';

export interface Site {
  home: string;
  counting: Counting;
  /** It is volclava or OpenLava, and not IBM's LSF. */
  isDescendant: boolean;
}

/** LSF cuts the command of a job after this many characters, or some more. */
const longestCommand = 250;

const flags = {
  Queue: '-q',
  Project: '-P',
  Application: '-app',
  'User Group': '-G',
  'Job Group': '-g',
  'Specified CWD': '-cwd',
  'Output Directory': '-outdir',
  'Input File': '-i',
  'Output File': '-o',
  'Output File (overwrite)': '-oo',
  'Error File': '-e',
  'Error File (overwrite)': '-eo',
  'Requested Resources': '-R',
  'Requested GPU': '-gpu',
  'Login Shell': '-L',
  'Pre-execute Command': '-E',
  'Dependency Condition': '-w',
};

const pathIn = (block: Block, label: string, { home }: Site) =>
  fieldOf(block, label)?.replace(/^\$HOME(?=\/|$)/, () => home);

/** The number by which volclava knows a task inside. */
export const rawIdOf = ({ id, task }: JobRef) => String((task ?? 0) * 2 ** 32 + Number(id));

/** Null if it holds what only the node can fill in. */
function patternOf(typed: string, block: Block, letters: string): string | null {
  const meanings: Record<string, string | undefined> = {
    J: block.id,
    I: block.task === null ? '0' : '{task}',
    U: literally(fieldOf(block, 'User') ?? ''),
    P: literally(fieldOf(block, 'Project') ?? 'default'),
    H: '{host}',
  };
  if (letters.includes('G') && /%(?:JG|G)/.test(typed)) return null;
  return literally(typed).replace(/%([A-Z])/g, (all, letter: string) =>
    letters.includes(letter) ? (meanings[letter] ?? all) : all,
  );
}

/** The pattern of the folder in which a relative path of output begins. */
function outputFolder(block: Block, submitFolder: string, site: Site): string | null {
  const typed = pathIn(block, 'Output Directory', site) ?? pathIn(block, 'Specified CWD', site);
  if (typed === undefined) return literally(pathIn(block, 'Execution CWD', site) ?? submitFolder);
  const pattern = patternOf(typed, block, 'JIUPHG');
  return pattern && inFolder(submitFolder, pattern);
}

function placesOf(block: Block, submitFolder: string, site: Site): LogPlace[] {
  const folder = outputFolder(block, submitFolder, site);
  const ofTask = site.isDescendant ? '{rawId}' : `${block.id}.{task}`;
  const place = (label: string, ending: string): LogPlace[] => {
    const typed = pathIn(block, label, site) ?? pathIn(block, `${label} (overwrite)`, site);
    const pattern = typed && typed !== '/dev/null' && patternOf(typed, block, 'JI');
    if (!pattern || (folder === null && !pattern.startsWith('/'))) return [];
    const path = posix.normalize(pattern.startsWith('/') ? pattern : `${folder}/${pattern}`);
    const nameInFolder = `${block.task === null ? block.id : ofTask}.${ending}`;
    if (path.endsWith('/')) return [{ path: path + nameInFolder }];
    return [{ path, ...(!/%[JI]/.test(posix.basename(typed)) && { nameInFolder }) }];
  };
  return [...place('Output File', 'out'), ...place('Error File', 'err')];
}

const pathLabels = Object.keys(flags).filter((label) => /File|CWD|Directory/.test(label));
const numbersIn = (path: string) => path.split(/(\d+)/);

/**
 * IBM's LSF may show a path with `%J` and `%I` filled in, and this puts them back. A second task tells a task's number from
 * one that was typed. Null where there is none to tell, unless the task is the only one.
 */
function asTyped(block: Block, second: Block | undefined, isWhole: boolean): Block | null {
  let { head } = block;
  for (const label of pathLabels) {
    const shown = fieldOf(block, label);
    if (shown === undefined || /%[JI]/.test(shown)) continue;
    const others = numbersIn((second && fieldOf(second, label)) ?? '');
    const parts = numbersIn(shown).map((part, at, all) => {
      if (part === String(block.task) && others[at] !== part) return '%I';
      const isInName = !all.slice(at).join('').includes('/');
      return part === block.id && isInName ? '%J' : part;
    });
    if (parts.includes('%I') && !second && !isWhole) return null;
    head = head.replace(`${label} <${shown}>`, () => `${label} <${parts.join('')}>`);
  }
  return { ...block, head };
}

function optionsOf(block: Block, site: Site): string[] {
  const { takesSuffix, limitUnit } = site.counting;
  const { memoryBytes, minutes } = limitsOf(block);
  const named = Object.entries(flags).flatMap(([label, flag]) => {
    const value = pathIn(block, label, site);
    return value === undefined || (flag === '-P' && value === 'default') ? [] : [flag, value];
  });
  const slots = slotsIn(block);
  const hosts = /Specified Hosts ((?:<[^>]*>(?:, )?)+)/.exec(block.head)?.[1]?.match(/(?<=<)[^>]*/g);
  const memory = (bytes: number) =>
    takesSuffix ? `${Math.ceil(bytes / mebibyte)}MB` : String(Math.ceil(bytes / limitUnit));
  return [
    ...named,
    ...(slots ? ['-n', slots] : []),
    ...(hosts ? ['-m', hosts.join(' ')] : []),
    ...(block.head.includes(', Exclusive Execution') ? ['-x'] : []),
    ...(memoryBytes ? ['-M', memory(memoryBytes)] : []),
    ...(minutes ? ['-W', String(Math.ceil(minutes))] : []),
  ];
}

/** `blocks` are of one job, or of tasks of one array. `isWhole`: LSF knows of no further task. */
export function originOf([first, second]: readonly Block[], site: Site, isWhole: boolean): Origin {
  const folder = first && pathIn(first, 'CWD', site);
  if (!first || !folder?.startsWith('/')) return {};
  const block = site.isDescendant ? first : asTyped(first, second, isWhole);
  const command = fieldOf(first, 'Command') ?? '';
  // The lines of a script are shown joined by semicolons, and cannot be told apart again.
  const isCommand = /^[^;#]+$/.test(command) && command.length < longestCommand;
  return {
    folder,
    scriptPath: null,
    args: [],
    ...(isCommand && { command }),
    ...(block && { someOptions: optionsOf(block, site), logs: placesOf(block, folder, site) }),
  };
}
