// Replays simulated runs of 400 chunks, and asks for the time left at each quarter.
import { expect, test } from 'vitest';
import { forecast, seededRandom } from '../../server/model/analysis/forecast';
import { summarise } from '../../server/model/analysis/statistics';

const total = 400;
const spread = (random, sigma) =>
  100 * Math.exp(sigma * Math.sqrt(-2 * Math.log(random())) * Math.cos(2 * Math.PI * random()));

const kinds = {
  steady: { slots: 20, sigma: 0.1 },
  'heavy-tailed': { slots: 20, sigma: 1 },
  'slow queue': { slots: 20, sigma: 0.2, wait: 150 },
  // From 10 at once to 30, or back, at a moment that the forecast cannot know.
  'changing concurrency': { slots: 30, sigma: 0.2, changes: true },
};

function replay({ slots, sigma, wait = 0, changes = false }, random) {
  const [changeAt, grows] = [200 + 800 * random(), random() < 0.5];
  const free = Array.from({ length: slots }, (_, i) => (changes && grows && i >= 10 ? changeAt : 0));
  return Array.from({ length: total }, () => {
    const slot = free.indexOf(Math.min(...free));
    const start = free[slot] - wait * Math.log(random());
    const end = start + spread(random, sigma);
    free[slot] = changes && !grows && slot >= 10 && end > changeAt ? Infinity : end;
    return { start, end };
  });
}

test.each(Object.keys(kinds))('time left, in a %s run', (kind) => {
  const random = seededRandom(77_777);
  const runs = Array.from({ length: 200 }, () => replay(kinds[kind], random).sort((a, b) => a.end - b.end));
  for (const share of [0.25, 0.5, 0.75]) {
    const trials = runs.map((chunks) => {
      const now = chunks[share * total - 1].end;
      const [truth, seen] = [
        chunks.at(-1).end - now,
        chunks.filter(({ start }) => start <= now).map(({ start, end }) => ({ start, end: end <= now ? end : null })),
      ];
      const ours = forecast(seen, total - seen.length, now);
      const usual = (chunks[0].end - chunks[0].start) * Math.ceil(((1 - share) * total) / kinds[kind].slots);
      return {
        ours: Math.abs((ours?.seconds ?? 0) / truth - 1),
        usual: Math.abs(usual / truth - 1),
        isInRange: ours?.low <= truth && truth <= ours?.high,
      };
    });
    const [ours, usual] = ['ours', 'usual'].map((key) => 100 * summarise(trials.map((trial) => trial[key])).median);
    const inRange = trials.filter(({ isInRange }) => isInRange).length / 2;
    process.stdout.write(
      `Time left, ${kind}, ${100 * share}% done: median error ${ours.toFixed(1)}% against ${usual.toFixed(1)}%, ratio ${(ours / usual).toFixed(2)}; in range ${inRange}%\n`,
    );
    expect(ours).not.toBeNaN();
  }
});
