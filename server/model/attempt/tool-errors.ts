/** Where Python and Snakemake put the line that tells what went wrong. Their last words do not. */

const isIndented = (line: string) => /^\s/.test(line);

/** A later error of some other program, as in `cp: cannot stat …` or `Error in …`. */
const ownError = /^(?:error|fatal)\b|^[\w./-]+: .*(?:error|cannot|denied|not found|no such|fail|fault|abort|killed)/i;

/** The exception that ends the last traceback. Its message may go on for many lines, and its name may be any. */
export function errorOfPython(lines: readonly string[]): string | undefined {
  const frame = lines.findLastIndex((line) => /^ {2}File ".*", line \d+/.test(line));
  const [exception, ...rest] = frame < 0 ? [] : lines.slice(frame).filter((line) => line !== '' && !isIndented(line));
  if (!/^[\w.]+(?::|$)/.test(exception ?? '') || rest.some((line) => ownError.test(line))) return undefined;
  return exception?.endsWith(':') && rest[0] ? `${exception} ${rest[0]}` : exception;
}

const snakemakeEnd = 'Exiting because a job execution failed. Look above for error message';
const maxWildcardsLength = 100;
const snakemakeReport = /^(?:Error in rule \w+:|RuleException:|\w+ in rule \w+ +in (?:file|line) )/;
const snakemakeChatter = /^(?:\[\w{3} \w{3} [ \d]\d [\d:]{8} \d{4}\]$|Waiting at most \d+ seconds|Activating \w+ )/;

/** What Snakemake's report adds to the words of the rule's own command. */
function summaryOf(report: readonly string[], hasOwnWords: boolean): string[] {
  const text = report.join('\n');
  const [, type, message] = /^(\w+) in (?:file .*, line \d+|line \d+ of .*):\n(.*)/m.exec(text) ?? [];
  if (type && type !== 'CalledProcessError') return [`${type}: ${message}`];
  const [, missing, file] = /^(MissingOutputException in rule \w+) .*\n.*\n(.*)/m.exec(text) ?? [];
  if (missing) return [`${missing}: ${file}`];
  const [, heading = report[0] ?? ''] = /^(Error in rule \w+):/m.exec(text) ?? [];
  const [, log] = /^ +log: (.*) \(check log file/m.exec(text) ?? [];
  if (hasOwnWords) return [];
  return [log ? `${heading}: see ${log}` : heading];
}

/** Of the log of a job that Snakemake has run, what the rule wrote, and then what Snakemake adds to that. */
export function withoutSnakemake(lines: readonly string[], isError: (line: string) => boolean): readonly string[] {
  if (lines.at(-1) !== snakemakeEnd) return lines;
  const rule = lines.slice(lines.findLastIndex((line) => /^(?:local)?(?:rule|checkpoint) \w+:$/.test(line)) + 1);
  const reportAt = rule.findIndex((line) => snakemakeReport.test(line));
  if (reportAt < 0) return lines;
  const report = rule.slice(reportAt);
  const ownAt = rule.findIndex((line) => !isIndented(line));
  const own = rule.slice(ownAt, reportAt).filter((line) => line !== '' && !snakemakeChatter.test(line));
  // A rule that has a log of its own sends its errors there.
  const hasLog = report.some((line) => /^ +log: (?!.*slurm_logs)/.test(line));
  return [...own, ...summaryOf(report, hasLog ? own.some(isError) : own.length > 0)];
}

/** ` [sample=C01]`, for the end of an error line, since the name of Snakemake's job has only a number. */
export function wildcardsOf(lines: readonly string[]): string {
  if (lines.at(-1) !== snakemakeEnd) return '';
  const [, wildcards] = /^ +wildcards: (.*)/.exec(lines.findLast((line) => /^ +wildcards: /.test(line)) ?? '') ?? [];
  return wildcards && wildcards.length <= maxWildcardsLength ? ` [${wildcards}]` : '';
}

/** Takes that end off an error line again. */
export function withoutWildcards(line: string): { text: string; values: string[] } {
  const [, text = line, wildcards = ''] = /^(.*) \[(\w+=.*)\]$/s.exec(line) ?? [];
  return { text, values: wildcards.split(/(?:^|, )\w+=/).filter(Boolean) };
}

/** Of an error line that only points to a rule's own logs: their paths, from the job's folder. */
export function ruleLogsIn(errorLine: string | null): string[] {
  const [, paths] = /^Error in rule \w+: see (.*)/.exec(withoutWildcards(errorLine ?? '').text) ?? [];
  return paths?.split(', ').slice(0, 2) ?? [];
}
