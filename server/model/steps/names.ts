/** What the parts of a run file are called. */
import type { Run, RunSpec } from '../run/run';

type Named = Pick<RunSpec, 'name' | 'step'>;

export const stepNameOf = ({ step }: Pick<RunSpec, 'step'>) => step?.name ?? '';

export const wholeNameOf = ({ name, step }: Named) => (step ? name.slice(0, -step.name.length - 1) : name);

export const wholeIdOf = ({ id, spec }: Pick<Run, 'id' | 'spec'>) => spec.step?.whole ?? id;

/** No step's own name has a dot. */
export const mergeNameOf = (step: string) => (step === '' ? 'merge' : `${step}.merge`);

/** It is a step that the run file names, and not a merge or a run file without steps. */
export const isStep = ({ step }: Pick<RunSpec, 'step'>) => step !== undefined && !step.isMerge;

/** Every axis that some step has. */
export const jointShape = <Axis extends { name: string }>(steps: readonly { shape: Axis[] }[]) =>
  steps.flatMap(({ shape }) => shape).filter((axis, i, all) => all.findIndex(({ name }) => name === axis.name) === i);
