/** What an attempt and its request tell of a try. */
import { type Attempt, hasEnded, isWithdrawn } from '../attempt/attempt';
import { slotsOf } from '../run/resources';
import type { Resources, RunSpec } from '../run/run';
import type { Fate, Held } from './entry';

/** It has held a node, as far as its own state shows. */
export function hasRun({ startedAt, state, cause }: Attempt): boolean {
  if (state === 'failed' && cause !== 'submit' && cause !== 'start') return true;
  return startedAt !== null || state === 'running' || state === 'suspended' || state === 'done';
}

export function fateOf(attempt: Attempt, { retry }: RunSpec): Fate {
  const { state, cause } = attempt;
  if (isWithdrawn(attempt) || state === 'killed') return 'killed';
  if (!hasEnded(state)) return hasRun(attempt) ? 'going' : 'requeued';
  if (state === 'done') return 'done';
  return cause === 'time' && retry.continue ? 'continued' : (cause ?? 'unknown');
}

export const unknownHeld: Held = { cores: null, gpus: null, nodes: null };

/** Flags in `extra` may overrule the keys, and only the scheduler knows to what. */
export function heldAsAsked(resources: Resources): Held {
  const flags = resources.extra.join(' ');
  const setsCores = /exclusive|cpus|tasks|nodes|procs|select=|(?:^| )-(?:pe |[nNc] ?\d|x\b)/.test(flags);
  const nodes = resources.nodes ?? ((resources.tasks ?? 1) === 1 && !setsCores ? 1 : null);
  const gpus = resources.gpus ? nodes && resources.gpus * nodes : 0;
  return { cores: setsCores ? null : slotsOf(resources), gpus: /gpu|gres|(?:^| )-G/.test(flags) ? null : gpus, nodes };
}

const launchers = /\b(?:srun|mpirun|mpiexec|ibrun|aprun|jsrun|blaunch|qrsh|pbsdsh)\b/;

/** What a daemon starts for the command is no child of it, and is missing from its report's CPU time. */
export const reportsAllCpu = ({ tasks, nodes }: Resources, { command }: RunSpec) =>
  (tasks ?? 1) * (nodes ?? 1) === 1 && !launchers.test(command);
