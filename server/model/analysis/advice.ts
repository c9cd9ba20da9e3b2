/** What the finished chunks say about how the run should be asked for next time. */
import { groupOf, type Run } from '../run/run';
import { formatDuration, formatSize, mebibyte, typedDuration, typedSize } from '../units';

const enough = 10;

/** The next 1, 1.5, 2, 3, 4, 6, 8… times the unit. */
function roundUp(amount: number, unit: number): number {
  const power = unit * 2 ** Math.max(0, Math.floor(Math.log2(amount / unit)));
  return [1, 1.5, 2].map((step) => step * power).find((round) => round >= amount) ?? amount;
}

export function adviceFor({ spec, tally }: Run, total: number): string[] {
  if (tally.timed < enough) return [];
  const { memoryBytes, timeSeconds } = spec.resources;
  const { peakBytes, longestSeconds } = tally;
  const perJob = Math.ceil(total / (groupOf(spec.grouping, total, total) + (spec.grouping ? 1 : 0)));
  const mean = tally.seconds / tally.timed;
  const advice: string[] = [];

  const memory = peakBytes && roundUp(1.25 * peakBytes, 128 * mebibyte);
  if (memory && memoryBytes && !spec.varying.memory && memoryBytes >= 2 * memory) {
    advice.push(
      `Chunks ask for ${formatSize(memoryBytes)}, and none has used more than ${formatSize(peakBytes)}. With "memory: ${typedSize(memory)}", more can run at once.`,
    );
  }
  // The tally has only the last try of a chunk that was continued.
  if (spec.retry.continue) return advice;

  const time = 300 * Math.ceil((1.5 * longestSeconds * perJob) / 300);
  if (timeSeconds && !spec.varying.time && timeSeconds >= 3 * time) {
    advice.push(
      `Jobs ask for ${formatDuration(timeSeconds)}, and no chunk has taken more than ${formatDuration(longestSeconds)}. With "time: ${typedDuration(time)}", they can start sooner.`,
    );
  }
  // Jobs of about five minutes, but enough of them to keep the slots full.
  const groupBy = Math.floor(Math.min(300 / mean, total / (spec.maxRunning ?? 50)));
  if (mean * perJob < 30 && groupBy >= 4 * perJob && spec.command !== '') {
    advice.push(
      `A chunk takes ${formatDuration(mean)}, which is little beside the start of a job. With "groupBy: ${groupBy}", each job runs that many in turn.`,
    );
  }
  return advice;
}
