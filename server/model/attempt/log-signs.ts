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
  /^(?:[\w.]+\.)?_?(?:Array)?MemoryError\b.*/m,
  /^Out of memory(?:!| during| in).*/m,
  /^terminate called after throwing an instance of 'std::bad_alloc'/m,
  /^Exception in thread "main" java\.lang\.OutOfMemoryError.*/m,
  /^FATAL ERROR: .*out of memory.*/m,
];

// A GPU's memory is not the kind that a larger request buys.
const possibleMemory =
  /^(?!.*\b(?:CUDA|GPU|HIP)\b).*(?:cannot allocate (?:vector|memory|\d+ bytes)|memory exhausted|out of memory|OutOfMemoryError|std::bad_alloc|failed to map segment from shared object|Array buffer allocation failed|memory allocation (?:of \d+ bytes )?failed|insufficient (?:virtual )?memory|could not reserve enough space|exceeds maximum array size preference).*/im;

const soundsLikeError = /error|exception|fatal|cannot|can't|denied|not found|no such|fail|fault|abort/i;
const boilerplate = /^(?:Execution halted|Node\.js v\d|Calls: |at |File "|Traceback )/;

export function stripEscapes(text: string): string {
  return text.replace(new RegExp(`${String.fromCharCode(27)}\\[[0-9;?]*[ -/]*[@-~]`, 'g'), '');
}

export function readLogSigns(tail: string, memoryPatterns: readonly string[] = []): LogSigns {
  const text = stripEscapes(tail).replace(/\r\n?/g, '\n');
  const shorten = (line: string | undefined) => line?.trim().slice(0, 300) ?? null;
  const fatal = fatalMemory.map((pattern) => pattern.exec(text)?.[0]).find(Boolean);
  const lines = text
    .split('\n')
    .map((line) => line.trim())
    .filter((line) => line !== '' && !boilerplate.test(line))
    .slice(-15);
  return {
    memoryLine: shorten(
      fatal ??
        possibleMemory.exec(lines.join('\n'))?.[0] ??
        lines.findLast((line) => memoryPatterns.some((pattern) => line.includes(pattern))),
    ),
    memoryFatal: fatal !== undefined,
    errorLine: shorten(lines.findLast((line) => soundsLikeError.test(line)) ?? lines.at(-1)),
  };
}
