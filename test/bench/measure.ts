// Benchmarks print ratios beside a baseline from the same run. They check results, and never times.
import { readFileSync } from 'node:fs';
import { runProgram } from '../support/programs';

export async function seconds(work) {
  const began = performance.now();
  await work();
  return (performance.now() - began) / 1000;
}

export const median = (numbers) => numbers.toSorted((a, b) => a - b)[numbers.length >> 1];

/** The median seconds of each. They take turns, and each starts with nothing waiting to be written. */
export async function race(works, rounds = 3) {
  const times = works.map(() => []);
  for (let round = 0; round < rounds; round++) {
    for (const [i, work] of works.entries()) {
      const timed = work.prepare ? await work.prepare() : work;
      runProgram('sync');
      times[i].push(await seconds(timed));
    }
  }
  return times.map(median);
}

export function report(what, ours, baseline, target = null, unit = 's') {
  const figure = (value) => `${Number(value.toPrecision(3))} ${unit}`;
  const verdict = target === null ? '' : `, target ${target}: ${ours / baseline <= target ? 'holds' : 'FALLS SHORT'}`;
  process.stdout.write(
    `${what}: ${figure(ours)} against ${figure(baseline)}, ratio ${(ours / baseline).toPrecision(3)}${verdict}\n`,
  );
}

/** `field` is VmRSS for now, or VmHWM for the peak. */
export const megabytes = (pid, field) =>
  Number(new RegExp(`${field}:\\s+(\\d+)`).exec(readFileSync(`/proc/${pid}/status`, 'utf8'))[1]) / 1024;

/** The CPU time of a process, and by default also of all that it has started. */
export function cpuSeconds(pid, withChildren = true) {
  try {
    const ticks = readFileSync(`/proc/${pid}/stat`, 'utf8').replace(/.*\) /s, '').split(' ');
    const children = withChildren ? readFileSync(`/proc/${pid}/task/${pid}/children`, 'utf8').match(/\d+/g) : null;
    const own = ticks.slice(11, withChildren ? 15 : 13).map((count) => count / 100);
    return [...own, ...(children ?? []).map((child) => cpuSeconds(child))].reduce((a, b) => a + b);
  } catch {
    // It has just ended, and now counts with its parent.
    return 0;
  }
}
