/** The task numbers of a batch script's array. */
import { sum } from '../model/lists';
import type { ScriptArray } from '../model/run/script';
import { Mistake, shown } from './script-lines';

const mostTasks = 1_000_000;
const highestTask = 2 ** 31 - 1;

interface ArrayRules {
  /** The lowest number that a task may have. */
  least: number;
  /** Where the scheduler allows less than any list of ranges and steps. */
  form?: RegExp;
  example: string;
}

/** Reads `1-9:2,15%4`. */
export function readArray(line: number, text: string, { least, form, example }: ArrayRules): ScriptArray {
  const mistake = (problem: string) => new Mistake(line, `the array ${shown(text)} ${problem}. Example: ${example}`);
  const [, list = '', throttle] = /^([^%]*)(?:%(\d+))?$/.exec(text) ?? [];
  const ranges = list.split(',').map((part) => {
    const [, from, to = from, step = 1] = /^(\d+)(?:-(\d+)(?::(\d+))?)?$/.exec(part) ?? [];
    return { from: Number(from), to: Number(to), step: Number(step) };
  });
  if (ranges.some(({ from, to, step }) => !(from <= to && step > 0)) || form?.test(list) === false)
    throw mistake('cannot be read');
  if (ranges.some(({ from }) => from < least)) throw mistake(`begins below ${least}`);
  if (sum(ranges.map(({ from, to, step }) => Math.floor((to - from) / step) + 1)) > mostTasks)
    throw mistake(`has more than ${mostTasks.toLocaleString('en')} tasks, which is the limit`);
  if (ranges.some(({ to, step }) => !(Math.max(to, step) <= highestTask))) throw mistake('has too high a number');
  const numbers = new Set<number>();
  for (const { from, to, step } of ranges) for (let task = from; task <= to; task += step) numbers.add(task);
  return {
    tasks: [...Uint32Array.from(numbers).sort()],
    throttle: Number(throttle) || null,
    last: ranges.reduce((last, { to }) => Math.max(last, to), 0),
    step: ranges.length === 1 ? (ranges[0]?.step ?? 1) : 1,
  };
}
