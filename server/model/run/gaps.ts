import { formatRanges } from '../ranges';
import type { Axis } from './axes';
import type { Gap, KeptView, Presence, ResultView } from './collection';
import { describeChunks } from './names';

export function gapsOf(
  output: string | null,
  reasons: Iterable<[chunk: number, why: string]>,
  remedy: Gap['remedy'],
): Gap[] {
  const chunks = new Map<string, number[]>();
  for (const [chunk, why] of reasons) (chunks.get(why) ?? chunks.set(why, []).get(why))?.push(chunk);
  return [...chunks].map(([why, group]) => ({ chunks: formatRanges(group), output, why, remedy }));
}

export function describeGap({ chunks, output, why }: Gap, axes: readonly Axis[]): string {
  const named = describeChunks(axes, chunks);
  const subject = /\D/.test(chunks) ? `Each of ${named}` : named.replace('chunk', 'Chunk');
  return `${subject}${output ? `: its output "${output}"` : ''} ${why}.`;
}

export const resultStates: Record<ResultView['state'], string | null> = {
  there: null,
  outdated: 'from before the run changed',
  gone: 'moved or deleted since',
  changed: 'changed or overwritten since',
};

/** Some of the chunks that another try may mend are done. */
export const needsRedo = (gaps: readonly Gap[]) =>
  gaps.some(({ output, remedy }) => output !== null && remedy === 'rerun');

/** The chunks that another try may mend, as `--only` takes them. Empty if there are none. */
export const chunksToRerun = (gaps: readonly Gap[]) =>
  [...new Set(gaps.flatMap(({ chunks, remedy }) => (remedy === 'rerun' ? chunks : [])))].join();

/** Of a file that a job has merged on the cluster. */
export const presenceOf = ({ bytes, isChanged }: KeptView['files'][number]): Presence =>
  bytes === null ? 'gone' : isChanged ? 'changed' : 'there';
