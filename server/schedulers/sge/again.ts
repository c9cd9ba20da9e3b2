/** How a job that was submitted by hand runs again under Grid Engine. */
import type { Job } from '../../model/cluster/job';
import type { Request } from '../../model/run/resources';
import type { AgainRules } from '../again/rules';
import { runsOf } from '../again/tasks';
import { shellWord, shellWords } from '../again/words';
import { arrayOf, lineRules } from './script';
import { optionsIn } from './script-options';

/** Grid Engine forgets the script of a job that has ended, and `qresub` takes no single task. One in error is still there. */
export function requeueCommand({ id, task, state }: Job, { memoryBytes, timeSeconds }: Request): string | null {
  if (state !== 'error' || memoryBytes || timeSeconds) return null;
  return `qmod -cj ${shellWord(task === null ? id : `${id}.${task}`)}`;
}

export const againRules: AgainRules = {
  program: 'qsub',
  lineRules,
  // Each soft request says so itself.
  optionsIn: (lines) => lines.flatMap(optionsIn).filter(({ flag }) => flag !== '-soft' && flag !== '-hard'),
  wordsOf({ flag, value, option }) {
    if (option.startsWith('-soft ')) return ['-soft', flag, value, '-hard'];
    return flag === '-pe' || flag === '-binding' ? [flag, ...value.split(' ')] : undefined;
  },
  isSpent: ({ flag, value }) =>
    flag === '-sync' ? /^y/i.test(value) : ['-h', '-hold_jid', '-hold_jid_ad', '-a', '-dl'].includes(flag),
  isReplaced: ({ flag }) => ['-N', '-t', '-tc', '-terse', '-b'].includes(flag),
  sizeFlags: ['-l', '-pe'],
  arrayOf,
  // An array is one range, and a task may take its step for the amount of its work.
  split: (tasks, { step }) => runsOf(tasks, step),
  naming(name, piece, original) {
    if (!piece) return ['-N', name];
    const step = original && original.step > 1 ? `:${original.step}` : '';
    const throttle = piece.throttle ? ['-tc', String(piece.throttle)] : [];
    return ['-N', name, '-t', `${piece.tasks[0]}-${piece.tasks.at(-1)}${step}`, ...throttle];
  },
  arrayVariables: ({ tasks, last }) => ({ SGE_TASK_FIRST: tasks[0] ?? last, SGE_TASK_LAST: last }),
  takesEnvironment: (options) => options.some(({ flag }) => flag === '-V'),
  tellsVariables: true,
  startFlag: '-wd',
  shellFlag: '-S',
  ending: (path, args, isScript) => shellWords([...(isScript ? [] : ['-b', 'y']), path, ...args]),
};
