const largeRun = 10_000;
const longestWaitMs = 600;
/** Of a hidden tab, only the title shows. */
const longestHiddenWaitMs = 8000;

const waiting = new Map<unknown, () => void>();
let timer: ReturnType<typeof setTimeout> | undefined;

function applyAll() {
  clearTimeout(timer);
  document.removeEventListener('visibilitychange', applyAll);
  const due = [...waiting.values()];
  waiting.clear();
  for (const apply of due) apply();
}

/**
 * Takes in a message about a run of this many chunks. Those of a large run come in bursts, so they wait a moment and
 * are drawn together; of those with one key, only the last. The moment is random, or every open tab would draw at the
 * same time.
 */
export function takeIn(chunks: number, apply: () => void, key: unknown = apply): void {
  if (chunks <= largeRun) return apply();
  if (waiting.size === 0) {
    timer = setTimeout(applyAll, Math.random() * (document.hidden ? longestHiddenWaitMs : longestWaitMs));
    document.addEventListener('visibilitychange', applyAll);
  }
  waiting.set(key, apply);
}
