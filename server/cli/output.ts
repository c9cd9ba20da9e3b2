import { once } from 'node:events';
import { byUrgency } from '../model/attempt/states';
import { printable } from '../model/text';
import { formatDuration, formatSize } from '../model/units';
import type { RunView } from '../model/api/views';

export const exitCodes = { failed: 1, badInput: 2, notFinished: 3, needsLogin: 4 } as const;

export interface JsonFlag {
  json?: boolean;
}

/** Progress and messages, which stay out of a script's way. */
export function tell(message: string): void {
  process.stderr.write(`${printable(message)}\n`);
}

export const warn = (warning: string) => tell(`Warning: ${warning}`);

/** JSON escapes the ASCII control characters, but not these, which terminals obey too. */
export const asJson = (value: unknown, indent?: number) =>
  JSON.stringify(value, null, indent).replace(/[\u007f-\u009f]/g, (sign) => `\\u00${sign.charCodeAt(0).toString(16)}`);

export function report(flags: JsonFlag, value: unknown, forPeople: () => string): void {
  process.stdout.write(`${flags.json ? asJson(value, 2) : printable(forPeople())}\n`);
}

/** For long output, which must not pile up before a slow reader. */
export async function write(text: string): Promise<void> {
  if (!process.stdout.write(text)) await once(process.stdout, 'drain');
}

export function table(rows: readonly (readonly string[])[]): string {
  const widths: number[] = [];
  for (const row of rows) for (const [i, cell] of row.entries()) widths[i] = Math.max(widths[i] ?? 0, cell.length);
  const line = (row: readonly string[]) =>
    row.map((cell, i) => cell.replace(/\s/g, ' ').padEnd(widths[i] ?? 0)).join('  ');
  return rows.map((row) => line(row).trimEnd()).join('\n');
}

export const orDash = (value: number | null, format: (value: number) => string) =>
  value === null ? '-' : format(value);

/** As a command takes it. */
export const addressOf = ({ id, step }: RunView) => (step ? `${step.whole}/${step.name}` : id);

export function countsLine({ counts, total }: RunView): string {
  const others = byUrgency.filter((state) => state !== 'done' && counts[state] > 0);
  return [`${counts.done}/${total} done`, ...others.map((state) => `${counts[state]} ${state}`)].join(', ');
}

export function progressLine(run: RunView): string {
  const figures = [
    run.meanSeconds !== null && `mean ${formatDuration(run.meanSeconds)}`,
    run.peakBytes !== null && `peak ${formatSize(run.peakBytes)}`,
    run.timeLeft && `${run.timeLeft.isPartial ? 'at least' : 'about'} ${formatDuration(run.timeLeft.seconds)} left`,
  ];
  return [countsLine(run), ...figures.filter(Boolean)].join(' · ');
}
