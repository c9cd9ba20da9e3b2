/**
 * Memory and time that are asked for in the scheduler's own flags, as in `extra: [--mem-per-cpu=60M]`. A retry must raise
 * that very figure: a second flag would be refused, or would lose to it.
 */
import { limits, type Request } from '../model/run/resources';
import type { Resources } from '../model/run/run';

export interface Figure {
  resource: keyof Request;
  /** Matches the amount, and nothing around it. It must be global. */
  pattern: RegExp;
  read(text: string): number | null;
  write(amount: number, typed: string): string;
  /** How many of it one node gets, where that is not one. */
  times?(resources: Resources): number;
  /**
   * By default it takes the place of the flag that chunkwatch writes. A `further` limit may stand beside that, or alone.
   * A `reservation` limits nothing, so it only grows with a limit.
   */
  role?: 'further' | 'reservation';
}

/** The number that the last such flag gives. */
export const flaggedNumber = ({ extra }: Resources, pattern: RegExp) =>
  Number([...extra.join(' ').matchAll(pattern)].at(-1)?.[1]) || null;

/** Fills in what the flags ask for. They come after ours in the script, and so win, unless they are scaled. */
export function withFigures(figures: readonly Figure[], typed: Resources): Resources {
  let resources = typed;
  for (const resource of typed.extra.length > 0 ? limits : []) {
    const found = figures.flatMap((figure) => {
      const text = figure.resource === resource && typed.extra.join(' ').match(figure.pattern)?.at(-1);
      const amount = text && figure.read(text);
      return amount ? { amount: amount * (figure.times?.(typed) ?? 1), role: figure.role } : [];
    });
    const ours = resource === 'memoryBytes' ? (typed.memoryBytes ?? typed.memoryHardBytes) : typed.timeSeconds;
    const isScaled = resource === 'memoryBytes' && typed.scalesExtra;
    const leading =
      found.find(({ role }) => !role) ??
      found.find(({ role }) => (ours === null || isScaled) && role === 'further') ??
      found.find(() => isScaled);
    const amount = leading?.amount ?? ours;
    if (found.length === 0 || amount === null) continue;
    resources = {
      ...resources,
      [resource]: isScaled ? ours : amount,
      ...(leading && resource === 'memoryBytes' && { memoryHardBytes: null }),
      inExtra: { ...resources.inExtra, [resource]: { amount, isAlone: leading !== undefined } },
    };
  }
  return resources;
}

/** For the script: the figures grow as the request has, and ours are left out where they stand alone. */
export function asWritten(figures: readonly Figure[], asked: Resources): Resources {
  let resources = asked;
  for (const resource of limits) {
    const typed = asked.inExtra?.[resource];
    if (!typed) continue;
    const growth = (asked[resource] ?? typed.amount) / typed.amount;
    const raised = (flag: string, figure: Figure) =>
      flag.replace(figure.pattern, (text) => {
        const amount = figure.read(text);
        return amount ? figure.write(Math.round(amount * growth), text) : text;
      });
    const own = growth === 1 ? [] : figures.filter((figure) => figure.resource === resource);
    const extra = resources.extra.map((flag) => own.reduce(raised, flag));
    resources = { ...resources, extra, ...(typed.isAlone && { [resource]: null }) };
  }
  return resources;
}
