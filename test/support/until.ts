import { setTimeout as pause } from 'node:timers/promises';
import { inspect } from 'node:util';

/** Looks until `holds` is true of what it sees, and gives that. */
export async function until(look, holds = (seen) => Boolean(seen), timeoutMs = 90_000) {
  for (const deadline = Date.now() + timeoutMs; ; await pause(100)) {
    const seen = await look();
    if (holds(seen)) return seen;
    if (Date.now() > deadline) {
      throw new Error(`Never true: ${holds}\nLast seen: ${inspect(seen, { depth: 4, maxArrayLength: 12 })}`);
    }
  }
}
