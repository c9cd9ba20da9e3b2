/** What makes failures alike, and what a group of them has in common. */
import type { Attempt } from '../attempt/attempt';
import { withoutWildcards } from '../attempt/tool-errors';
import { type Axis, coordinatesOf } from '../run/axes';
import { commonPlace } from '../run/coordinates';
import { columnsOf } from '../run/sparse';

/** As `date` and syslog write them. The numbers beside them go as all numbers do. */
const dayAndMonth =
  /\b(?:(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun),? +)?(?:\d+ )?(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec) +(?=\d)/g;

/** Takes out what differs from chunk to chunk: paths, dates, the chunk's own values, and numbers. */
export function masked(line: string, values: readonly string[] = []): string {
  const own = withoutWildcards(line);
  let text = own.text.replace(/[^\s'"`(=:]*\/[^\s'"`),:]+/g, '…').replace(dayAndMonth, '');
  for (const value of [...values, ...own.values]) {
    if (!/\p{L}/u.test(value) || !text.includes(value)) continue;
    const escaped = value.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
    text = text.replace(new RegExp(`(?<![\\p{L}\\d])${escaped}(?![\\p{L}\\d])`, 'gu'), '#');
  }
  return text.replace(/\b0x[\da-f]+\b|\b[\da-f-]{12,}\b|-?\d+(?:\.\d+)?(?:e[+-]?\d+)?/gi, '#').replace(/\s+/g, ' ');
}

type Failure = Pick<Attempt, 'cause' | 'exitCode' | 'errorLine' | 'evidence'>;

export const signatureOf = (attempt: Attempt, axes: readonly Axis[]) =>
  failureSignature(attempt, () => Object.values(coordinatesOf(axes, attempt.chunk)));

/** Failures with the same signature have the same fix. `ownValues` tell this chunk or job from the others. */
export function failureSignature({ cause, exitCode, errorLine, evidence }: Failure, ownValues: () => string[]): string {
  const own = (text: string | null) => masked(text ?? '', ownValues());
  if (cause === 'exit') return `exit ${exitCode} ${own(errorLine)}`;
  if (cause === 'unknown') return `${cause} ${evidence}`;
  return cause === 'signal' || cause === 'start' || cause === 'output' ? `${cause} ${own(evidence)}` : `${cause}`;
}

/** One node says something only if other chunks ran elsewhere. */
export function sharedBy(
  axes: readonly Axis[],
  chunks: number[],
  nodes: readonly (string | null)[],
  nodesInUse: number,
): string | null {
  const [node] = nodes;
  const onOne = node && nodesInUse > 1 && chunks.length > 1 && nodes.every((one) => one === node);
  const [first, ...others] = chunks.slice(0, 2000).map((chunk) => coordinatesOf(axes, chunk));
  const columns = axes.flatMap((axis) => (axis.kind === 'joined' && others.length > 0 ? columnsOf(axis) : []));
  const values = columns.flatMap((column) => {
    const value = first?.[column.name];
    const varies = column.kind !== 'values' || column.values.some((one) => one !== value);
    return varies && others.every((at) => at[column.name] === value) ? `all with ${column.name} ${value}` : [];
  });
  return (
    [commonPlace(axes, chunks), ...values.slice(0, 2), onOne && `all on ${node}`].filter(Boolean).join(' · ') || null
  );
}
