/** Shares a run's `maxRunning` among its arrays, each of which has the scheduler's own throttle. */

interface Share {
  /** Its tasks that have not ended. */
  unfinished: number;
  /** How many of them could be running now; 0 for an array that is not submitted yet. */
  ceiling: number;
}

/** As equal as possible, with none above its need. When slots are fewer than arrays, the first ones get them. */
function fairShares(needs: readonly number[], slots: number): number[] {
  const shares = needs.map(() => 0);
  let left = slots;
  for (;;) {
    const wanting = needs.flatMap((need, i) => (need > (shares[i] ?? 0) ? [i] : []));
    if (wanting.length === 0 || left === 0) return shares;
    const portion = Math.max(1, Math.floor(left / wanting.length));
    for (const i of wanting) {
      const share = shares[i] ?? 0;
      const given = Math.min(portion, left, (needs[i] ?? 0) - share);
      shares[i] = share + given;
      left -= given;
    }
  }
}

/**
 * The throttle that each array may have now; 0 means that it must wait. One array's share grows only as
 * another's running tasks really end, so the sum never passes `maxRunning`.
 */
export function shareThrottle(arrays: readonly Share[], maxRunning: number): number[] {
  const fair = fairShares(
    arrays.map((array) => array.unfinished),
    maxRunning,
  );
  const taken = arrays.map((array) => Math.min(array.unfinished, array.ceiling));
  let free = Math.max(0, maxRunning - taken.reduce((sum, slots) => sum + slots, 0));
  return fair.map((share, i) => {
    const held = taken[i] ?? 0;
    const gained = Math.min(free, Math.max(0, share - held));
    free -= gained;
    return Math.min(share, held + gained);
  });
}
