import { stripEscapes } from '../terminal-codes';
import { errorOfPython, wildcardsOf, withoutSnakemake } from './tool-errors';

/** What the end of a log says about why its program stopped. */
export interface LogSigns {
  /** A line that tells of a failed allocation. */
  memoryLine: string | null;
  /** That line is a process's last word, not an error that it may have handled. */
  memoryFatal: boolean;
  errorLine: string | null;
}

const fatalMemory = [
  /^.*(?:cannot allocate (?:vector|memory block) of size|vector memory (?:exhausted|limit)).*(?=\n(?:.*\n){0,6}Execution halted)/m,
  /^Out of memory(?:!| during| in).*/m,
  /^terminate called after throwing an instance of 'std::bad_alloc'/m,
  /^Exception in thread "main" java\.lang\.OutOfMemoryError.*/m,
  /^FATAL ERROR: .*out of memory.*/m,
];

// Python prints the same for an error that it has handled, so this is fatal only as the log's last line.
const pythonMemory = /^(?:[\w.]+\.)?_?(?:Array)?MemoryError\b.*/m;

// These three are extended regular expressions in lower case, which the relay's awk reads too.
const failedAllocation =
  'cannot allocate (vector|memory|[0-9]+ bytes)|memory exhausted|out of memory|outofmemoryerror|std::bad_alloc|failed to map segment from shared object|array buffer allocation failed|memory allocation (of [0-9]+ bytes )?failed|insufficient (virtual )?memory|could not reserve enough space|exceeds maximum array size preference';
const errorWords = "error|exception|fatal|cannot|can't|denied|not found|no such|fail|fault|abort";
const furtherMemoryWords = 'memoryerror|vector memory';

// A GPU's memory is not the kind that a larger request buys.
const possibleMemory = new RegExp(String.raw`^(?!.*\b(?:CUDA|GPU|HIP)\b).*(?:${failedAllocation}).*`, 'im');

export const soundsLikeError = new RegExp(errorWords, 'i');
const boilerplate = /^(Execution halted|Node[.]js v[0-9]|Calls: |at |File "|Traceback )/;

/** For the relay. Any line that could tell of memory here has one of the `memory words`. */
export const plainSigns = {
  'memory line': failedAllocation,
  'memory words': `${failedAllocation}|${furtherMemoryWords}`,
  'error words': errorWords,
  boilerplate: boilerplate.source,
};

/** The command in a line of `set -x`. */
const traced = (line = '') => /^\++(?:\d+:)? (.*)/.exec(line)?.[1];

/** `set -v` prints a command bare, just before its trace. */
const withoutShellTraces = (lines: readonly string[]) =>
  lines.filter((line, i) => traced(line) === undefined && traced(lines[i + 1]) !== line);

/** R stops right after its error, and puts a long message on a line of its own. */
function errorOfR(lines: readonly string[]): string | undefined {
  const halt = lines.lastIndexOf('Execution halted');
  const at = lines.slice(0, Math.max(0, halt)).findLastIndex((line) => /^Error\b/.test(line));
  const isLastError = at >= 0 && !lines.slice(halt).some((line) => soundsLikeError.test(line));
  if (!isLastError) return undefined;
  return lines[at]?.endsWith(':') && at + 1 < halt ? `${lines[at]} ${lines[at + 1]}` : lines[at];
}

export function readLogSigns(tail: string, memoryPatterns: readonly string[] = []): LogSigns {
  const whole = stripEscapes(tail)
    .trimEnd()
    .split(/\r\n?|\n/);
  const written = withoutSnakemake(withoutShellTraces(whole), (line) => soundsLikeError.test(line));
  // Under `set -e`, a command that fails without a word is the last to be traced.
  const lastCommand = /\bexit\b/.test(whole.at(-1) ?? '') || !traced(whole.at(-1)) ? undefined : whole.at(-1);
  const text = written.join('\n');
  const shorten = (line: string | undefined) => line?.trim().slice(0, 300) ?? null;
  const fatal = fatalMemory.map((pattern) => pattern.exec(text)?.[0]).find(Boolean);
  const all = written.map((line) => line.trim()).filter((line) => line !== '');
  const lines = all.filter((line) => !boilerplate.test(line)).slice(-15);
  const errorLine = shorten(
    errorOfR(all.slice(-20)) ??
      errorOfPython(written.slice(-40)) ??
      lines.findLast((line) => soundsLikeError.test(line)) ??
      lastCommand ??
      lines.at(-1),
  );
  return {
    memoryLine: shorten(
      fatal ??
        pythonMemory.exec(text)?.[0] ??
        possibleMemory.exec(lines.join('\n'))?.[0] ??
        lines.findLast((line) => memoryPatterns.some((pattern) => line.includes(pattern))),
    ),
    memoryFatal: fatal !== undefined || pythonMemory.test(all.at(-1) ?? ''),
    errorLine: errorLine && errorLine + wildcardsOf(whole),
  };
}
