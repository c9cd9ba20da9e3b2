// Benchmarks print ratios beside a baseline from the same run. They check results, and never times.
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';

export async function seconds(work) {
  const began = performance.now();
  await work();
  return (performance.now() - began) / 1000;
}

const median = (numbers) => numbers.toSorted((a, b) => a - b)[numbers.length >> 1];

/** The median seconds of each. They take turns, and each starts with nothing waiting to be written. */
export async function race(works, rounds = 3) {
  const times = works.map(() => []);
  for (let round = 0; round < rounds; round++) {
    for (const [i, work] of works.entries()) {
      const timed = work.prepare ? await work.prepare() : work;
      execFileSync('sync');
      times[i].push(await seconds(timed));
    }
  }
  return times.map(median);
}

export function report(what, ours, baseline, target, unit = 's') {
  const figure = (value) => `${Number(value.toPrecision(3))} ${unit}`;
  const verdict = ours / baseline <= target ? 'holds' : 'FALLS SHORT';
  process.stdout.write(
    `${what}: ${figure(ours)} against ${figure(baseline)}, ratio ${(ours / baseline).toPrecision(3)}, target ${target}: ${verdict}\n`,
  );
}

/** `field` is VmRSS for now, or VmHWM for the peak. */
export const megabytes = (pid, field) =>
  Number(new RegExp(`${field}:\\s+(\\d+)`).exec(readFileSync(`/proc/${pid}/status`, 'utf8'))[1]) / 1024;
