/** How a job that was submitted by hand runs again under PBS and Torque. Neither lets a user requeue one that has ended. */
import { formatRanges } from '../../model/ranges';
import type { AgainRules } from '../again/rules';
import { runsOf } from '../again/tasks';
import { shellWords } from '../again/words';
import { withThrottle } from '../commands';
import type { Option } from '../script-options';
import { lineRules, openPbsRules, torqueRules } from './script';
import { optionsIn } from './script-options';

const isSpent = ({ flag, value }: Option) =>
  flag === '-W' ? /^(?:depend|block)=/.test(value) : ['-h', '-a'].includes(flag);

const common = (rules: typeof openPbsRules) =>
  ({
    program: 'qsub',
    lineRules: lineRules(rules.label),
    optionsIn: (lines) => optionsIn(lines, rules).options,
    isSpent,
    sizeFlags: ['-l'],
    arrayOf: (options) => rules.arrayOf(options),
    arrayVariables: () => ({}),
    takesEnvironment: (options) => options.some(({ flag }) => flag === '-V'),
    tellsVariables: true,
    shellFlag: '-S',
  }) satisfies Partial<AgainRules>;

/** A range must end above its start, so one task is a range whose step passes its end. */
function rangeOf([first = 0, ...others]: readonly number[]): string {
  const [second] = others;
  if (second === undefined) return `${first}-${first + 1}:2`;
  return `${first}-${others.at(-1)}${second - first > 1 ? `:${second - first}` : ''}`;
}

export const openPbsAgain: AgainRules = {
  ...common(openPbsRules),
  isReplaced: ({ flag, value }) => ['-N', '-J', '-z'].includes(flag) || value.startsWith('max_run_subjobs='),
  split: (tasks) => runsOf(tasks),
  // Not as `%2` after the range, which qsub refuses beside a directive for the same.
  naming: (name, piece) => [
    ...['-N', name],
    ...(piece ? ['-J', rangeOf(piece.tasks)] : []),
    ...(piece?.throttle ? ['-W', `max_run_subjobs=${piece.throttle}`] : []),
  ],
  startFlag: null,
  ending: (path, args, isScript) => shellWords(isScript ? [path] : ['--', path, ...args]),
};

export const torqueAgain: AgainRules = {
  ...common(torqueRules),
  isReplaced: ({ flag }) => ['-N', '-t', '-z'].includes(flag),
  split: (tasks) => [[...tasks]],
  naming: (name, piece) => [
    '-N',
    name,
    ...(piece ? ['-t', withThrottle(formatRanges(piece.tasks), piece.throttle)] : []),
  ],
  startFlag: '-d',
  ending: (path, args) => shellWords(args.length > 0 ? ['-F', shellWords(args), path] : [path]),
};
