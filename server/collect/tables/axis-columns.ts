/** What every stacked table begins with: a column for each axis. */
import { axisLabel, axisLabels, membersOf, placesOf, type PlainAxis } from '../../model/run/axes';
import type { MergeContext } from '../format';

/** Labels count as numbers unless that would change how one reads, as it would `007`. */
export function labelType(axis: PlainAxis): 'integer' | 'double' | 'text' {
  const labels = axisLabels(axis);
  if (!labels.every((label) => String(Number(label)) === label)) return 'text';
  return labels.every((label) => /^-?\d{1,9}$/.test(label)) ? 'integer' : 'double';
}

/** A name that the chunks use for a column of their own gets `chunk_` in front. */
export function axisColumns({ axes }: MergeContext, own: Iterable<string>) {
  const members = axes.flatMap(membersOf);
  const taken = new Set(own);
  return members.map((axis) => {
    let { name } = axis;
    while (taken.has(name)) name = `chunk_${name}`;
    taken.add(name);
    return { name, type: labelType(axis) };
  });
}

export const labelsOf = ({ axes }: MergeContext, chunk: number) =>
  placesOf(axes, chunk).map(([axis, position]) => axisLabel(axis, position));

/**
 * The chunks that get rows, in order. One that is missing or cannot be used has no `content`, and gets one row of
 * missing values. A preview has such rows only beside a result that has them.
 */
export function* inOrder<Content>({ files, findings, partial }: MergeContext, chunks: ReadonlyMap<number, Content>) {
  for (let chunk = 1; chunk <= files.length; chunk++) {
    const isGap = !files[chunk - 1] || findings.rejects(chunk);
    const content = isGap ? undefined : chunks.get(chunk);
    if (content !== undefined || (isGap && partial)) yield { chunk, content };
  }
}
