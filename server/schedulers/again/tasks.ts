/** The task numbers of an array that is submitted again. */
import type { ScriptArray } from '../../model/run/script';

/** Ascending tasks, in unbroken runs of this step. Without one, each run takes the step that it begins with. */
export function runsOf(tasks: readonly number[], step?: number): number[][] {
  const runs: number[][] = [];
  for (const task of tasks) {
    const run = runs.at(-1) ?? [];
    const [first = 0, second = task] = run;
    if (task - (run.at(-1) ?? -Infinity) === (step ?? second - first)) run.push(task);
    else runs.push([task]);
  }
  return runs;
}

/** `told` is from the options, which may lack one that overruled it. `known` are all the tasks that were listed. */
export function originalArray(told: ScriptArray | null, known: readonly number[]): ScriptArray {
  const has = new Set(told?.tasks);
  if (told && known.every((task) => has.has(task))) return told;
  const [first = 0, second = first + 1] = known;
  const step = runsOf(known).length === 1 ? second - first : 1;
  return { tasks: [...known], throttle: told?.throttle ?? null, last: known.at(-1) ?? first, step };
}
