/** The parts of a run: its steps and their merges on the cluster. Each is a run with an id of its own. */
import type { RunView } from '@/server/model/api/views';
import { isLinked, membersOf } from '@/server/model/steps/members';

export { isLinked, membersOf };

export const mergesOf = (run: RunView): RunView[] => (run.steps ?? [run]).flatMap(({ merge }) => merge ?? []);

/** As the address has it. Null for a run without steps. */
export const stepName = ({ step }: RunView) => step?.name ?? null;

export const titleOf = (member: RunView) => stepName(member) ?? member.name;

/** The step whose outputs this member merges, if it is a merge. */
export const mergedStep = (whole: RunView, { id }: RunView) => membersOf(whole).find(({ merge }) => merge?.id === id);

/** By the id of a run, a step or a merge. */
export function findRun(runs: readonly RunView[], id: string): { whole: RunView; named: RunView } | undefined {
  for (const whole of runs) {
    const named = [whole, ...membersOf(whole)].find((one) => one.id === id);
    if (named) return { whole, named };
  }
}

/** What a page opens with: a failure, or else the work in hand, or else the last step. */
export function openingStep(whole: RunView): RunView {
  const { steps } = whole;
  if (!steps) return whole;
  const failed = membersOf(whole).find(({ counts }) => counts.failed > 0);
  return failed ?? steps.find(({ state }) => state !== 'done') ?? steps.at(-1) ?? whole;
}
