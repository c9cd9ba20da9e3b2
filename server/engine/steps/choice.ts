import type { ChunkChoice } from '../../model/run/where';
import { chooseInSteps, sayWhichStep } from '../../model/steps/choice';
import type { Named } from '../runs/registry';
import type { TrackedRun } from '../runs/tracked-run';

type Chosen = Map<TrackedRun, string | undefined>;

export const isChoice = ({ only, where }: ChunkChoice) => (only ?? where) !== undefined;

/** Each step that a choice reaches, with its chunks as `only` takes them. */
export function chosenSteps({ whole, steps, isWhole }: Named, choice: ChunkChoice): Chosen {
  // A correction may have added some since they were named.
  const specs = (isWhole ? whole.steps : steps).map((tracked) => ({ ...tracked.run.spec, tracked }));
  return new Map([...chooseInSteps(whole.name, specs, choice)].map(([{ tracked }, only]) => [tracked, only]));
}

/** What is done to all of a step is done to its merge too. */
export function chosenWithMerges(named: Named, choice: ChunkChoice): Chosen {
  const chosen = chosenSteps(named, choice);
  return isChoice(choice) ? chosen : new Map(named.whole.withMerges([...chosen.keys()]).map((one) => [one, undefined]));
}

/** The step in which these values name just one chunk. */
export function stepWithChunk(named: Named, where: readonly string[]): TrackedRun {
  const chosen = [...chosenSteps(named, { where })];
  const exact = chosen.filter(([, only]) => /^\d+$/.test(only ?? ''));
  const [first = named.steps[0], ...others] = (exact.length > 0 ? exact : chosen).map(([tracked]) => tracked);
  if (others.length > 0)
    throw sayWhichStep(
      named.whole.name,
      [first, ...others].map(({ run }) => run.spec),
    );
  return first;
}
