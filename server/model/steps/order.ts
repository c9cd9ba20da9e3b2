/** Puts steps in order. */

/** Each after those that it waits for, and otherwise as given. `onCircle` gets steps that wait for each other, in turn. */
export function inStepOrder<Step>(
  steps: readonly Step[],
  earlierOf: (step: Step) => readonly Step[],
  onCircle: (circle: [Step, ...Step[]]) => never,
): Step[] {
  const ordered = new Set<Step>();
  const visit = (step: Step, path: readonly Step[]) => {
    if (ordered.has(step)) return;
    if (path.includes(step)) onCircle([step, ...path.slice(path.indexOf(step) + 1)]);
    for (const earlier of earlierOf(step)) visit(earlier, [...path, step]);
    ordered.add(step);
  };
  for (const step of steps) visit(step, []);
  return [...ordered];
}
