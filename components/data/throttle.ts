/**
 * Runs the task at once, and once more after the pause if it was asked for meanwhile.
 * The pause starts when the task ends, so a slow server is asked less often.
 */
export function throttle(task: () => Promise<void>, pauseMs: number): () => void {
  let busy = false;
  let wanted = false;
  const work = async () => {
    busy = true;
    while (wanted) {
      wanted = false;
      await task();
      await new Promise((resolve) => setTimeout(resolve, pauseMs));
    }
    busy = false;
  };
  return () => {
    wanted = true;
    if (!busy) void work();
  };
}
