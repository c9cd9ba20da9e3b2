/** Searches a log where it lies, so that only six numbers travel. */
import { noMatches } from '../model/api/log-matches';
import type { LogMatches, LogSearch } from '../model/api/log-search';
import { terminalCode } from '../model/terminal-codes';
import { quote } from '../model/text';
import type { Host } from './host';

/** `grep` only spares `awk` the lines that cannot match, so it may let too many through. */
const anyCodes = '(\u001b.*)?';

/** A pattern for each letter. The tools work on bytes, so they know only the cases of ASCII. */
const lettersOf = (text: string) =>
  Array.from(text, (letter) => {
    if (/\p{ASCII}/u.test(letter)) return letter.toLowerCase().replace(/[\\^$.*+?()[{|]/, '\\$&');
    return `(${[...new Set([letter, letter.toLowerCase(), letter.toUpperCase()])].join('|')})`;
  });

/** Of each `OFFSET:LINE`, it counts what a page shows: no terminal codes, and the last state of a line that redraws itself. */
const tally = String.raw`
  function note(side, at) { if (!count[side]++) first[side] = at; last[side] = at }
  {
    colon = index($0, ":"); end = substr($0, 1, colon - 1) + length($0) - colon
    line = substr($0, colon + 1)
    gsub(ENVIRON["CODE"], "", line)
    for (n = split(tolower(line), states, "\r"); n > 1 && states[n] == ""; n--) end--
    at = end - length(states[n])
    found = split(states[n], between, ENVIRON["WANTED"]) - 1
    for (i = 1; i <= found; i++) {
      at += length(between[i])
      if (at < from) note(0, at); else if (to >= 0 && at + size > to) note(1, at)
      at += size
    }
  }
  END { for (side = 0; side < 2; side++) printf "%.0f %.0f %.0f\n", count[side], first[side], last[side] }`;

/** `print` is a script that prints the whole log. Zero bytes end a line, or a file with a hole would be held as one. */
export async function searchLog(host: Host, print: string, { text, from, to = -1 }: LogSearch): Promise<LogMatches> {
  const letters = lettersOf(text);
  const { stdout } =
    await host.must(`export LC_ALL=C CODE=${quote(terminalCode)} WANTED=${quote(`(${letters.join('')})`)}
    (${print}
    ) | tr '\\0' '\\n' | grep -abiE -e ${quote(letters.join(anyCodes))} |
      awk -v from=${from} -v to=${to} -v size=${Buffer.byteLength(text)} ${quote(tally)}
    codes=\${PIPESTATUS[*]}; [[ $codes = '0 0 '[01]' 0' ]]`);
  const [before = noMatches.before, after = noMatches.after] = stdout
    .toString()
    .trim()
    .split('\n')
    .map((line) => {
      const [count = 0, first = 0, last = 0] = line.split(' ').map(Number);
      return count > 0 ? { count, first, last } : undefined;
    });
  return { before, after };
}
