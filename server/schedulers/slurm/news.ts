/**
 * Accounting may write a record late, so each poll asks about a stretch that the last one covered too. On the host, the
 * answer is cut down to what a query from the first second with news would give. Records are only added to, so a second
 * has news if the size of its records has changed. A job that was requeued keeps all of its records: they count only
 * together, and the requeue may have rewritten the earlier one.
 */
import { unreadable } from '../commands';
import type { Tally } from '../scheduler';

// They go on a command line. A second that is left out only counts as news.
const mostSeconds = 600;

// A job's row is as in `jobStart`. Its steps, and the further lines of its texts, go with it. A live job has no end.
const program = `
/^[0-9][^|. ]*[|][0-9][^|]*[|]${'[^|]*[|]'.repeat(12)}/ {
  ids[NR] = $1; records[$1]++
  if ($7 != end) { sizes[end] += size; size = 0; end = $7; ends[NR] = end }
}
{ size += length($0); lines[NR] = $0 }
END {
  sizes[end] += size
  for (i = split(known, words, " "); i > 0; i -= 2) was[words[i - 1]] = words[i]
  for (end in sizes) if (end ~ /^[0-9]+$/ && end + 0 >= start) counted[end] = 1
  for (end in counted) if (end + 0 < from && sizes[end] != was[end - start]) from = end + 0
  printf "sizes"
  for (end in counted) if (end + 0 >= from) printf " %s:%d", end, sizes[end]
  print ""
  for (i = 1; i <= NR; i++) {
    if (i in ends) isOld = ends[i] ~ /^[1-9][0-9]*$/ && ends[i] + 0 < from
    if (i in ids) isRequeued = records[ids[i]] > 1
    if (!isOld || isRequeued) print lines[i]
  }
}`.replace(/\n +/g, '\n');

/** `filter` takes the output of `sacct`, and `read` takes that of the filter. */
export function newsSince(endedAfter: number, wantedAfter: number, known: Tally) {
  // What ended before the window is not stored, so it must not be counted either.
  const start = Math.ceil(endedAfter / 1000);
  const from = Math.floor(Math.min(wantedAfter / 1000, 2 ** 40));
  const kept = [...known].sort(([a], [b]) => a - b).slice(-mostSeconds);
  const words = kept.flatMap(([second, size]) => (second < start ? [] : [second - start, size])).join(' ');
  return {
    filter: `LC_ALL=C awk -F '|' -v start=${start} -v from=${from} -v known='${words}' '${program}'`,
    read(output: string): { text: string; tally: Tally } {
      const [line] = /^sizes(?: \d+:\d+)*\n/.exec(output) ?? [];
      if (!line) throw unreadable('sacct', output);
      const told = [...line.matchAll(/(\d+):(\d+)/g)].map(
        ([, second, size]) => [Number(second), Number(size)] as const,
      );
      return { text: output.slice(line.length), tally: new Map([...kept, ...told]) };
    },
  };
}
