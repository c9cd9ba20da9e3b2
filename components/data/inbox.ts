const largeRun = 10_000;
const longestWaitMs = 600;

let waiting: (() => void)[] = [];

/**
 * Takes in a message about a run of this many chunks. Those of a large run come in bursts, so they wait a moment and
 * are drawn together. The moment is random, or every open tab would draw at the same time.
 */
export function takeIn(chunks: number, apply: () => void): void {
  if (chunks <= largeRun) return apply();
  if (waiting.push(apply) > 1) return;
  setTimeout(() => {
    const due = waiting;
    waiting = [];
    for (const one of due) one();
  }, Math.random() * longestWaitMs);
}
