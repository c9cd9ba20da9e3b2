/** How a job that was submitted by hand runs again under Slurm. */
import type { Job } from '../../model/cluster/job';
import { formatRanges } from '../../model/ranges';
import type { Request } from '../../model/run/resources';
import { mebibyte } from '../../model/units';
import type { AgainRules } from '../again/rules';
import { shellWord, shellWords } from '../again/words';
import { withThrottle } from '../commands';
import { lastOf } from '../script-options';
import { arrayOf, lineRules } from './script';
import { optionsIn } from './script-options';

/** Only an administrator may raise the time limit of a job that exists. */
export function requeueCommand({ id, task }: Job, { memoryBytes, timeSeconds }: Request): string | null {
  if (timeSeconds) return null;
  const job = shellWord(task === null ? id : `${id}_${task}`);
  // One that was cancelled while it was held would be held again.
  if (!memoryBytes) return `scontrol requeue ${job} && { scontrol release ${job}; true; }`;
  const update = `scontrol update JobId=${job} MinMemoryNode=${Math.ceil(memoryBytes / mebibyte)}`;
  // It must not run with the memory that it had.
  return `scontrol requeuehold ${job} && { ${update} && scontrol release ${job} || { scancel ${job}; false; }; }`;
}

export const againRules: AgainRules = {
  program: 'sbatch',
  lineRules,
  optionsIn,
  isSpent: ({ flag, value }) =>
    flag === '--dependency' ? value !== 'singleton' : ['--hold', '--begin', '--deadline', '--wait'].includes(flag),
  isReplaced: ({ flag }) => ['--job-name', '--array', '--quiet', '--parsable', '--wrap'].includes(flag),
  sizeFlags: '--mem --mem-per-cpu --mem-per-gpu --time --cpus-per-task --ntasks --ntasks-per-node --nodes'.split(' '),
  arrayOf(options) {
    const array = lastOf(options, '--array');
    return array ? arrayOf(array) : null;
  },
  split: (tasks) => [[...tasks]],
  naming: (name, piece) => [
    `--job-name=${name}`,
    ...(piece ? [`--array=${withThrottle(formatRanges(piece.tasks), piece.throttle)}`] : []),
  ],
  arrayVariables: ({ tasks, last, step }) => ({
    SLURM_ARRAY_TASK_COUNT: tasks.length,
    SLURM_ARRAY_TASK_MIN: tasks[0] ?? last,
    SLURM_ARRAY_TASK_MAX: last,
    SLURM_ARRAY_TASK_STEP: step,
  }),
  takesEnvironment: (options) => /(?:^|,)ALL(?:,|$)/i.test(lastOf(options, '--export')?.value ?? 'ALL'),
  tellsVariables: false,
  startFlag: '--chdir',
  shellFlag: null,
  ending: (path, args) => shellWords([path, ...args]),
};
