import type { RunView } from '../api/views';

/** Each merge follows its step. A run without steps is its own first member. */
export const membersOf = (run: RunView): RunView[] =>
  (run.steps ?? [run]).flatMap((step) => (step.merge ? [step, step.merge] : [step]));

/** It has several members, or is one of several. */
export const isLinked = ({ steps, step, merge }: RunView) => Boolean(steps ?? step ?? merge);
