import { setTimeout as pause } from 'node:timers/promises';
import { inspect } from 'node:util';

/** Looks until `holds` is true of what it sees, and gives that. It looks less often as time passes, to spare the machine. */
export async function until(look, holds = (seen) => Boolean(seen), timeoutMs = 90_000) {
  for (const began = Date.now(); ; await pause(Math.min(500, 100 + (Date.now() - began) / 10))) {
    const seen = await look();
    if (holds(seen)) return seen;
    if (Date.now() > began + timeoutMs) {
      throw new Error(`Never true: ${holds}\nLast seen: ${inspect(seen, { depth: 4, maxArrayLength: 12 })}`);
    }
  }
}
