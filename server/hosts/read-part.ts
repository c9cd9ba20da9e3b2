import { quote } from '../model/text';
import type { LogView } from '../model/api/views';
import type { Host } from './host';

export const tailBytes = 64 * 1024;
export const maxBytes = 1024 * 1024;

const continues = (byte: number | undefined) => byte !== undefined && (byte & 0xc0) === 0x80;

/** How many bytes at the end are the start of a character that has not all arrived. */
function unfinishedBytes(bytes: Buffer): number {
  let back = 1;
  while (back < 4 && continues(bytes.at(-back))) back++;
  const length = Math.clz32(~((bytes.at(-back) ?? 0) << 24));
  return length > back && length <= 4 ? back : 0;
}

/** Treats what lies between two marked lines as the whole file. Until the first appears, that is nothing. */
const narrowTo = ([start, end]: [string, string]) => `
  first=$(grep -abF -m 1 -e ${quote(start)} "$file") || exit 0
  base=\${first%%:*}; size=$((size - base))
  last=$(tail -c +$((base + 1)) "$file" | grep -abF -m 1 -e ${quote(end)}) && size=$((\${last%%:*} + $(echo "\${last#*:}" | wc -c)))`;

/** Sets `file`, and the `base` and `size` of what counts in it. */
const measure = (path: string, marks?: [string, string]) => `file=${quote(path)}; [ -e "$file" ] || exit 0
     size=$(($(wc -c <"$file"))) base=0
     ${marks ? narrowTo(marks) : ''}`;

export const printWhole = (path: string, marks?: [start: string, end: string]) =>
  `${measure(path, marks)}
   [ -r "$file" ] && { ((size == 0)) || tail -c +$((base + 1)) "$file" | head -c $size; }`;

/** Part of a text file of any size: from `from` onwards, or else the last 64 kB before `to` or the end. */
export async function readPart(
  host: Host,
  path: string,
  { from, to }: { from?: number; to?: number } = {},
  marks?: [start: string, end: string],
): Promise<LogView> {
  const { stdout } = await host.must(`${measure(path, marks)}
     to=${to ?? '$size'}; ((to <= size)) || to=$size
     from=${from ?? `$((to > ${tailBytes} ? to - ${tailBytes} : 0))`}; ((from <= to)) || from=$to
     ((to - from <= ${maxBytes})) || to=$((from + ${maxBytes}))
     echo $size $from; ((from == to)) || tail -c +$((base + from + 1)) "$file" | head -c $((to - from))`);
  if (stdout.length === 0) return { text: '', from: 0, to: 0, size: null };
  const headerEnd = stdout.indexOf('\n');
  const [size = 0, start = 0] = stdout.toString('latin1', 0, headerEnd).split(' ').map(Number);
  return asText(stdout.subarray(headerEnd + 1), start, size, from === undefined);
}

/** Leaves out a character that is cut at the end, and one at the start if that `mayBeCut`. */
export function asText(bytes: Buffer, start: number, size: number, mayBeCut: boolean): LogView {
  let skipped = 0;
  while (mayBeCut && start > 0 && skipped < 3 && continues(bytes[skipped])) skipped++;
  const end = Math.max(skipped, bytes.length - unfinishedBytes(bytes));
  return { text: bytes.toString('utf8', skipped, end), from: start + skipped, to: start + end, size };
}
