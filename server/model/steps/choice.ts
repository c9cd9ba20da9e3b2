/** Choosing chunks in a run of steps. */
import { badInput } from '../errors';
import { formatRanges } from '../ranges';
import { membersOf } from '../run/axes';
import type { RunSpec } from '../run/run';
import { type ChunkChoice, chooseChunks, resolveOnly } from '../run/where';
import { stepNameOf } from './names';

type Step = Pick<RunSpec, 'step' | 'axes'>;

export function sayWhichStep(whole: string, steps: readonly Step[], why = '') {
  const names = steps.map(stepNameOf);
  return badInput(`${why}Say which step of ${whole}: ${names.join(', ')}. Example: ${whole}/${names[0]}`);
}

const hasName = ({ axes }: Step, condition: string) =>
  axes.flatMap(membersOf).some(({ name }) => condition.startsWith(`${name}=`));

/**
 * The steps that a choice reaches, each with its chunks as `only` takes them. Values choose in every step that has
 * those axes. Numbers mean something else in each step, so they are refused.
 */
export function chooseInSteps<One extends Step>(
  whole: string,
  steps: readonly One[],
  choice: ChunkChoice,
): Map<One, string | undefined> {
  const { only, where } = choice;
  if (steps.length === 1 || (only ?? where) === undefined)
    return new Map(steps.map((step) => [step, resolveOnly(step.axes, choice)]));
  if (only !== undefined) throw sayWhichStep(whole, steps, 'Each step numbers its own chunks. ');
  const known = (step: Step) => where?.filter((condition) => hasName(step, condition)).length ?? 0;
  const chosen = new Map<One, string>();
  const errors: unknown[] = [];
  // The step that knows most of the names has the most helpful complaint.
  for (const step of steps.toSorted((a, b) => known(b) - known(a) || b.axes.length - a.axes.length)) {
    try {
      chosen.set(step, formatRanges(chooseChunks(step.axes, choice)));
    } catch (error) {
      errors.push(error);
    }
  }
  if (chosen.size === 0) throw errors[0];
  return new Map(steps.flatMap((step) => (chosen.has(step) ? [[step, chosen.get(step)] as const] : [])));
}
