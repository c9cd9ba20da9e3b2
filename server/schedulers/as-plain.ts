/** Lets a chunk see the variables that a plain submission would have given it. */
import type { Resources, RunSpec } from '../model/run/run';
import { plainArrayOf } from '../model/run/task-numbers';
import { dialectsOf } from '.';
import type { Scheduler } from './scheduler';

/** Bash for the chunk's own shell, once that is in the run's `directory`. */
export function asPlain(scheduler: Scheduler, spec: RunSpec, resources: Resources, launchers: readonly string[]) {
  const { script } = spec;
  const dialect = script ? dialectsOf().find(({ label }) => label === script.dialect) : scheduler.scripts;
  if (!dialect) return [];
  const isNative = dialect === scheduler.scripts;
  const variables = dialect.variables({
    name: script?.jobName ?? null,
    array: plainArrayOf(spec),
    submitFolder: '"$PWD"',
    elsewhere: isNative ? null : { jobId: '"${CHUNKWATCH_JOB%%[!0-9]*}"', resources },
  });
  const lines = variables.map(([name, word]) => (word === null ? `unset ${name}` : `export ${name}=${word}`));
  const task = scheduler.scripts?.taskVariable;
  if (!isNative || launchers.length === 0) return lines;
  // Where the job could not be given the chunk's number, these must still find it.
  const withRealTask = (name: string) => `${name}() { ${task}=$CHUNKWATCH_TASK command ${name} "$@"; }`;
  return [
    `export CHUNKWATCH_TASK=\${${task}:-}`,
    ...lines,
    `if [ "$${task}" != "$CHUNKWATCH_TASK" ]; then`,
    ...launchers.map((name) => `  ${withRealTask(name)}; export -f ${name}`),
    'fi',
  ];
}
