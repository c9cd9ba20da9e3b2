// The quick form. `npm run simulate` plays a million faults.
import { expect, test } from 'vitest';
import { playStories, playStory } from './play';

test('the promises hold through 10,000 faults', async () => {
  const { total, counts } = await playStories(10_000, 1, (error) => Promise.reject(error));
  expect(total).toBeGreaterThanOrEqual(10_000);
  // So that no kind of fault can stop happening unnoticed.
  expect(Object.keys(counts)).toHaveLength(32);
});

// A later step that read the relay's arrays before the earlier one did; a running job omitted as its throttle is lowered.
test.each([6564, 7073])('so they do in the rare story %i', async (seed) => {
  expect(await playStory(seed)).toHaveProperty('a call fails');
});

test('a seed tells the same story each time', async () => {
  const told = async () => {
    const trace = [];
    await playStory(7, trace);
    // Only the ids of runs are drawn anew.
    return trace.map((line) => line.replace(/(?<=[/-])[a-z][a-z2-9]{5}\b/g, 'ID'));
  };
  expect(await told()).toEqual(await told());
});
