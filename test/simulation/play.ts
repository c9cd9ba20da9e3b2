// Plays stories, each in a world that its seed chooses.
import { sites } from './stand-ins/scheduler';
import { minute, second } from './stand-ins/time';
import { Story } from './story';
import { relayEvery, World } from './world';

/** Gives the faults that it injected, by kind. `trace` is filled with an account of the story. */
export async function playStory(seed, trace = null) {
  const names = Object.keys(sites);
  const hasRelay = seed % 2 === 0;
  const world = new World({
    seed,
    site: names[seed % names.length],
    pollMs: 20 * second,
    filePollMs: 10 * second,
    fileLatencyMs: 40 * second,
    maxQueued: seed % 3 === 0 ? 4 + 3 * Number(hasRelay) : Infinity,
    relay: hasRelay ? relayEvery(seed % 8 === 0 ? null : 2 * minute) : null,
  });
  world.trace = trace;
  if (seed % 5 === 0) world.site.arrayLimit = 3;
  const story = new Story(world);
  try {
    await story.setUp();
    await story.storm(world.dice.pick([0.1, 0.25, 0.4]));
    await story.calm();
    await world.pass(1);
  } catch (error) {
    throw new Error(`Seed ${seed}: ${error.message}\nTo see its story: npm run simulate -- --seed ${seed}`, {
      cause: error,
    });
  } finally {
    world.crash(Infinity);
  }
  return world.faults.counts;
}

/** Plays one seed after another, until there have been this many faults. */
export async function playStories(wanted, firstSeed, onFailure) {
  const counts = {};
  let total = 0;
  let seed = firstSeed;
  for (; total < wanted; seed++) {
    for (const [kind, count] of Object.entries((await playStory(seed).catch(onFailure)) ?? {})) {
      counts[kind] = (counts[kind] ?? 0) + count;
      total += count;
    }
  }
  return { total, counts, stories: seed - firstSeed };
}
