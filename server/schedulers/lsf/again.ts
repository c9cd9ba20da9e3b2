/** How a job that was submitted by hand runs again under LSF. */
import { type Job, jobLabel } from '../../model/cluster/job';
import { batches } from '../../model/lists';
import { formatRanges } from '../../model/ranges';
import type { Request } from '../../model/run/resources';
import type { AgainRules } from '../again/rules';
import { runsOf } from '../again/tasks';
import { shellWord, shellWords } from '../again/words';
import { withThrottle } from '../commands';
import { lastOf } from '../script-options';
import { lineRules, nameAndArray } from './script';
import { optionsIn } from './script-options';

/** They are part of the name, whose length is limited. */
export const mostRanges = 30;

/** `bmod` refuses a job that has ended, so its request cannot change. */
export const requeueCommand = (job: Job, { memoryBytes, timeSeconds }: Request) =>
  memoryBytes || timeSeconds ? null : `brequeue -e ${shellWord(jobLabel(job))}`;

export const againRules: AgainRules = {
  program: 'bsub',
  lineRules,
  optionsIn: (lines) => lines.filter(({ text }) => /^\s*-/.test(text)).flatMap(optionsIn),
  isSpent: ({ flag }) => ['-w', '-ti', '-H', '-b', '-t', '-K'].includes(flag),
  isReplaced: ({ flag }) => flag === '-J',
  sizeFlags: ['-M', '-R', '-W', '-n'],
  arrayOf: (options) => nameAndArray(lastOf(options, '-J')).array,
  split: (tasks) => [...batches(runsOf(tasks, 1), mostRanges)].map((runs) => runs.flat()),
  naming: (name, piece) => ['-J', piece ? withThrottle(`${name}[${formatRanges(piece.tasks)}]`, piece.throttle) : name],
  arrayVariables: ({ last, step }) => ({ LSB_JOBINDEX_END: last, LSB_JOBINDEX_STEP: step }),
  takesEnvironment: (options) => /^all\b/.test(lastOf(options, '-env')?.value ?? 'all'),
  tellsVariables: false,
  startFlag: '-cwd',
  shellFlag: null,
  // Directives are read only from a script on stdin, which takes no arguments.
  ending: (path, args, isScript) => (isScript ? `< ${shellWord(path)}` : shellWords([path, ...args])),
};
