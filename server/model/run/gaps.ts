import type { Gap } from './collection';
import { formatRanges } from '../ranges';
import { shortened } from '../text';

export function gapsOf(output: string | null, reasons: Iterable<[chunk: number, why: string]>): Gap[] {
  const chunks = new Map<string, number[]>();
  for (const [chunk, why] of reasons) (chunks.get(why) ?? chunks.set(why, []).get(why))?.push(chunk);
  return [...chunks].map(([why, group]) => ({ chunks: formatRanges(group), output, why }));
}

export const describeGap = ({ chunks, output, why }: Gap) =>
  `${/\D/.test(chunks) ? 'Each of chunks' : 'Chunk'} ${shortened(chunks, 200)}${output ? `: its output "${output}"` : ''} ${why}.`;
