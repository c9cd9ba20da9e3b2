import { expandTasks, leaveEnclosingJob } from '../../server/schedulers/commands';

/** A scheduler's `RelayCommands` as a file of functions. `submit`, `submitLater`, `submitAfter` and `mail` are for this request. */
export function relayFunctions(relay, request) {
  const bodies = Object.entries(relay).map(([name, body]) => [name, typeof body === 'function' ? body(request) : body]);
  const functions = bodies.flatMap(([name, body]) => (typeof body === 'string' ? `relay_${name}() (\n${body}\n)` : []));
  // ShellCheck takes two functions that each set a variable in their own subshell for one that loses it.
  return ['#!/bin/bash', '# shellcheck disable=SC2030,SC2031', leaveEnclosingJob, ...functions, ''].join('\n');
}

/** What `list` printed, as `ID NAME TASK STATE` for each task. */
export const tasksListed = (output) =>
  output
    .split('\n')
    .filter(Boolean)
    .map((line) => line.split(' '))
    .flatMap(([id, name, tasks, state]) => expandTasks(tasks).map((task) => `${id} ${name} ${task} ${state}`))
    .sort();

/** What `endings` printed, by `NAME TASK`. */
export const lastVerdicts = (output) =>
  Object.fromEntries([...output.matchAll(/^(\S+ \d+) (\w+)$/gm)].map(([, task, verdict]) => [task, verdict]));
