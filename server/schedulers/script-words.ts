/** Bash words for the paths and variables of a batch script. */
import type { Places, Stream } from '../model/run/script';
import { quote } from '../model/text';

/** The text stays text, but for each match of the global `pattern` for which `fill` gives a word. */
export function filledWord(
  text: string,
  pattern: RegExp,
  fill: (match: RegExpExecArray) => string | undefined,
): string {
  let word = '';
  let from = 0;
  const upTo = (index: number) => (index > from ? quote(text.slice(from, index)) : '');
  for (const match of text.matchAll(pattern)) {
    const filled = fill(match);
    if (filled === undefined) continue;
    word += upTo(match.index) + filled;
    from = match.index + match[0].length;
  }
  return word + upTo(text.length) || "''";
}

/** For `~` or `~name`, where the name has only letters, digits, `.`, `_` and `-`. */
export const homeWord = (tilde: string) => (tilde === '~' ? '"$HOME"' : `"$(echo ${tilde})"`);

/** Errors that go to the file of the output share its opening, or each would write over the other. */
export function streams(output: Stream | null, errors: Places['errors']): Pick<Places, 'output' | 'errors'> {
  const toFile = (stream: Stream | null) => (stream?.path === quote('/dev/null') ? null : stream);
  if (errors === 'with output') return { output: toFile(output), errors };
  const isSame = output !== null && errors?.path === output.path && errors.inFolder === output.inFolder;
  return { output: toFile(output), errors: isSame ? 'with output' : toFile(errors) };
}

/** Null unsets a variable, and undefined leaves it as it is. */
export function variableList(words: Record<string, string | number | null | undefined>): [string, string | null][] {
  return Object.entries(words).flatMap(([name, word]): [string, string | null][] =>
    word === undefined ? [] : [[name, word === null ? null : String(word)]],
  );
}

export const nameWord = (name: string | null) => (name === null ? undefined : quote(name));

export const baseName = (file: string) => file.slice(file.lastIndexOf('/') + 1);
