/** `qacct` reads the whole of a site's accounting file, however short the time asked for. So it is given only the end. */
import { compactTime } from '../commands';
import type { Window } from '../scheduler';

/** A record has its end from the node's clock. */
const slackSeconds = 600;

// The latest end among a few records, since one may have been written long after its job. Univa counts milliseconds.
// It prints nothing for a file of another format.
const latestEnd = `awk -F: 'NR > 1 && $11 ~ /^[0-9]+$/ { end = $11 > 1e11 ? $11 / 1000 : $11; if (end > most) most = end }
  NR > 200 { exit } END { if (most) printf "%d", most }'`;

/** What `qacct` says, with a failure's exit code, when it has nothing to tell. */
export const noRecords = /no jobs running since startup|not found/;

/**
 * Both times are shell words: epoch seconds, and as `compactTime` writes. A file that nothing has written to for a day
 * may not be the one that this site's `qacct` reads.
 */
export const accountingFrom = (endedAfter: string, startedAfter: string, before = '') => `export TZ=UTC
file=$SGE_ROOT/\${SGE_CELL:-default}/common/accounting me=$(id -un) size=0 bytes=1000000
[ ! -r "$file" ] || [ -z "$(find -L "$file" -mtime -1)" ] || size=$(wc -c <"$file")
while [ $bytes -lt $((size)) ]; do
  end=$(tail -c $bytes "$file" | ${latestEnd})
  [ -z "$end" ] || [ "$end" -ge ${endedAfter} ] || break
  bytes=$((bytes * 4))
done
set --
if [ $bytes -lt $((size)) ] && part=$(mktemp); then
  trap 'rm -f "$part"' EXIT
  { echo '# The end of the accounting file'; tail -c $bytes "$file" | sed 1d | grep -a -F ":$me:"; } >"$part"
  [ $? -gt 1 ] || set -- -f "$part"
fi
${before} qacct -o "$me" -b ${startedAfter} "$@" -j`;

export const accountingScript = ({ startedAfter, endedAfter }: Window) =>
  accountingFrom(String(Math.floor(endedAfter / 1000) - slackSeconds), compactTime(startedAfter));
