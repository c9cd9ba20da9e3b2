/** The bash and awk that the relay's commands have in common, whatever the scheduler. */
import { quote } from '../model/text';
import type { RelayCommands, RelayVerdict } from './relay-commands';

/** Goes before a command that would otherwise wait for ever on a scheduler that hangs. */
export const patiently = 'timeout 60';

/** Accounting may have to read a long file. */
export const verySlowly = 'timeout 120';

/** Defines `clock SECONDS FORMAT`, which writes an epoch time in the zone of `TZ`, with GNU's `date` or BSD's. */
export const clock = 'clock() { date -d "@$1" "+$2" 2>/dev/null || date -r "$1" "+$2"; }';

/** The `qsub -a` of Grid Engine and PBS, for $1 seconds from now. In UTC, no time comes twice when summer ends. */
export const beginFlag = {
  before: `${clock}\nexport TZ=UTC`,
  flag: '-a "$(clock $(($(date +%s) + $1)) %Y%m%d%H%M.%S)"',
};

/** For `endings`: takes $1 off, and sets `since` somewhat before it, as the hosts' clocks may differ. */
export const takeSince = 'since=$(($1 - 600)); shift';

/** A pattern that uses nothing else of JavaScript's, for `grep -E` or awk. */
export const extended = ({ source }: RegExp) => source.replaceAll('(?:', '(').replaceAll('\\d', '[0-9]');

/** What the relay calls this verdict. */
export const relayVerdict = (verdict: string | null | undefined): RelayVerdict =>
  (['memory', 'time', 'node', 'cancelled', 'exited'] as const).find((known) => known === verdict) ?? 'other';

/** Awk that fills the array `name`. Keys and values are single words. */
export function awkTable(name: string, rows: readonly (readonly [key: string | number, value: string])[]): string {
  const words = rows.flat().join(' ');
  return `BEGIN { for (i = split("${words}", pairs, " "); i > 0; i -= 2) ${name}[pairs[i - 1]] = pairs[i] }`;
}

/** Runs awk on `$answer`. It has the whole of it by then, so a command that fails midway prints nothing. */
export const readAnswer = (program: string, flags = '') =>
  `printf %s "$answer" | LC_ALL=C awk ${flags}${flags && ' '}${quote(program)}`;

/** As `readAnswer`, for `endings`. `tell` prints a line for each task of a list, if that name was asked for. */
export const readEndings = (program: string, flags = '') =>
  readAnswer(
    `function tell(name, tasks, verdict,  ranges, ends, n, i, task) {
  if (name ~ / / || !index(asked, " " name " ")) return
  for (n = split(tasks, ranges, ","); i++ < n;) {
    if (split(ranges[i], ends, /[-:]/) < 2) ends[2] = ends[1]
    for (task = ends[1] + 0; task <= ends[2] + 0; task += ends[3] > 0 ? ends[3] : 1) print name, task, verdict
  }
}
${program}`,
    `-v asked=" $* "${flags && ' '}${flags}`,
  );

/** Follows a command that failed, with its complaints in `$said`. It holds if they are all `harmless`. */
export const isHarmless = (harmless: RegExp) =>
  `[ $? != 124 ] && [ "$said" ] && ! printf '%s\\n' "$said" | grep . | grep -viE ${quote(extended(harmless))} >&2`;

/** As `runOrder`. */
export const order = (command: string, harmless: RegExp) =>
  `said=$(${patiently} ${command} 2>&1) && exit\n${isHarmless(harmless)}`;

/** Extended regular expressions for one line, each with what it stands for. */
export type Notices<Meaning> = readonly (readonly [pattern: string, meaning: Meaning])[];

/** The first notice that any line has, with what matched. The relay searches in the same order. */
export function firstNotice<Meaning>(notices: Notices<Meaning>, output: string) {
  const lines = output.split('\n');
  for (const [pattern, meaning] of notices) {
    const expression = new RegExp(pattern);
    const line = lines.find((one) => expression.test(one));
    if (line !== undefined) return { meaning, words: expression.exec(line)?.[0] ?? line };
  }
  return null;
}

export const relayNotices = <Meaning>(
  notices: Notices<Meaning>,
  verdictOf: (meaning: Meaning) => string | null | undefined,
): RelayCommands['notices'] => notices.map(([pattern, meaning]) => [pattern, relayVerdict(verdictOf(meaning))]);
