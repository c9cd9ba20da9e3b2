/** Time left: what remains of a run is played out a few times, with durations drawn from those seen so far. */
import { sum } from '../lists';
import type { RunView } from '../api/views';

/** In seconds. A chunk that is still running has no end. */
export interface Stint {
  start: number;
  end: number | null;
}

const leastFinished = 5;
const rounds = 31;
// A larger run is played at a smaller scale.
const maxSlots = 100;
const maxPlayed = 600;

/** The same numbers every time, so that the forecast moves only when the run does. */
export function seededRandom(seed: number): () => number {
  let state = seed;
  return () => (state = (state * 48_271) % 2_147_483_647) / 2_147_483_647;
}

/** Kaplan and Meier's estimate. Short chunks finish first, so those still running must count too. */
function survival(durations: readonly number[], ages: readonly number[]) {
  const all = [
    ...durations.map((seconds) => ({ seconds, isOver: true })),
    ...ages.map((seconds) => ({ seconds, isOver: false })),
  ].sort((a, b) => a.seconds - b.seconds);
  let alive = 1;
  const steps = all.flatMap(({ seconds, isOver }, i) =>
    isOver ? { seconds, alive: (alive *= 1 - 1 / (all.length - i)) } : [],
  );
  const longest = all.at(-1)?.seconds ?? 0;
  const firstWhere = (holds: (step: (typeof steps)[number]) => boolean) => {
    let low = 0;
    let high = steps.length;
    while (low < high) {
      const middle = (low + high) >> 1;
      if (holds(steps[middle] as (typeof steps)[number])) high = middle;
      else low = middle + 1;
    }
    return low;
  };
  /** The whole duration of a chunk that has lasted `age`; `chance` is from 0 to 1. */
  const draw = (age: number, chance: number) => {
    const left = chance * (steps[firstWhere(({ seconds }) => seconds > age) - 1]?.alive ?? 1);
    return steps[firstWhere((step) => step.alive < left)]?.seconds ?? longest * (1 + chance / 2);
  };
  return {
    draw,
    unknownShare: alive,
    mean: sum(Array.from({ length: 1000 }, (_, i) => draw(0, (i + 0.5) / 1000))) / 1000,
  };
}

/** `stints` are all running chunks and the latest successful ones. Null rather than a guess. */
export function forecast(stints: readonly Stint[], unstarted: number, now: number): RunView['timeLeft'] {
  const finished = stints.flatMap(({ start, end }) => (end === null ? [] : { start, end }));
  const ages = stints.flatMap(({ start, end }) => (end === null ? Math.max(0, now - start) : []));
  if (finished.length < leastFinished || unstarted + ages.length === 0) return null;
  const { draw, mean, unknownShare } = survival(
    finished.map(({ start, end }) => end - start),
    ages,
  );

  // Chunks at once, lately. Idle slots are the queue's waits, so they stretch each chunk's turn.
  const known = now - Math.min(...finished.map(({ end }) => end));
  const window = Math.max(1e-3, Math.min(known, Math.max(4 * mean, known / 4)));
  const busy = sum(stints.map(({ start, end }) => Math.max(0, (end ?? now) - Math.max(start, now - window)))) / window;
  if (unknownShare > 0.5 || (unstarted > 0 && busy < 0.05)) return null;
  const slots = Math.max(1, ages.length, Math.round(busy));
  const wait = unstarted > 0 ? mean * (slots / busy - 1) : 0;

  const scale = Math.min(1, maxSlots / slots);
  const played = Math.min(maxPlayed, Math.ceil(unstarted * scale));
  const before = ((unstarted - Math.min(unstarted, played / scale)) * (mean + wait)) / slots;
  const random = seededRandom(20_011);
  const ends = Array.from({ length: rounds }, () => {
    const free = Array.from({ length: Math.round(slots * scale) }, (_, i) => {
      const age = ages[Math.floor(i / scale)];
      return age === undefined ? -wait * random() : draw(age, random()) - age;
    });
    for (let i = 0; i < played; i++) {
      const earliest = Math.min(...free);
      free[free.indexOf(earliest)] = earliest + wait + draw(0, random());
    }
    return before + Math.max(0, ...free);
  }).sort((a, b) => a - b);
  const low = ends[2] ?? 0;
  const seconds = ends[rounds >> 1] ?? 0;
  const high = ends[rounds - 3] ?? 0;
  // The range is widened, since the cluster's load may change, and more so while few chunks have finished.
  const doubt = 0.2 + 0.5 / Math.sqrt(finished.length);
  return { seconds: Math.round(seconds), low: Math.round(low * (1 - doubt)), high: Math.round(high * (1 + doubt)) };
}
