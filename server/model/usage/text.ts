/** Usage in words, for the pages and the commands. */
import type { Spending, UsageFigure, UsageView } from '../api/cost-views';
import { plural } from '../units';

/** `0.0042`, `3.5`, `1,280`: core-hours and the like, without their unit. */
export function formatHours(seconds: number): string {
  const hours = seconds / 3600;
  const digits = hours >= 100 ? { maximumFractionDigits: 0 } : { maximumSignificantDigits: hours < 1 ? 2 : 3 };
  return hours.toLocaleString('en', digits);
}

export const formatShare = (share: number) => (share > 0 && share < 0.005 ? 'under 1%' : `${Math.round(100 * share)}%`);

/** In hours. A sum that leaves out some tries says that it is not all. */
export function formatFigure(seconds: number | null, lacking = 0): string | null {
  return seconds === null ? null : `${lacking > 0 ? 'at least ' : ''}${formatHours(seconds)}`;
}

export const figureOf = (usage: UsageView, name: UsageFigure) => formatFigure(usage[name], usage.lacking?.[name]);

export const describeLack = (lacking = 0) => (lacking > 0 ? `not known for ${plural(lacking, 'try')}` : null);

/** Which tries the busy share is of, unless it is of all. */
export const busyBasis = ({ busy, tries }: Spending) =>
  busy && busy.tries < tries ? `in ${busy.tries.toLocaleString('en')} of ${plural(tries, 'try')}` : null;
