/** Whether an edited run file goes against a correction that was made to another copy of it. */
import { isDeepStrictEqual } from 'node:util';
import { type Field, parseYaml } from './yaml-field';

const isNested = ({ isMap, isList }: Field) => isMap || isList;

/** What lies within it: a map's values by their keys, and a list's maps and lists by their order. */
function partsOf(field: Field | undefined): Map<string, Field> {
  if (field?.isMap) return new Map(field.entries(''));
  return new Map(Object.entries(field?.list().filter(isNested) ?? []));
}

/** The lines of a text, or the plain values of a list. */
const linesOf = (field: Field | undefined) =>
  (field?.list() ?? [])
    .flatMap((item) => (item.isEmpty || isNested(item) ? [] : item.text('').split('\n')))
    .filter((line) => line !== '');

/** The lines from the first that was corrected to the last must be as corrected, in number and order. */
function undoesLines(own: string[], old: string[], corrected: string[]): boolean {
  const shorter = Math.min(old.length, corrected.length);
  let head = 0;
  let tail = 0;
  while (head < shorter && old[head] === corrected[head]) head++;
  while (head + tail < shorter && old.at(-1 - tail) === corrected.at(-1 - tail)) tail++;
  const touched = new Set([old, corrected].flatMap((lines) => lines.slice(head, lines.length - tail)));
  const isTouched = (line: string) => touched.has(line);
  return !isDeepStrictEqual(own.filter(isTouched), corrected.filter(isTouched));
}

function undoesWithin(own: Field | undefined, old: Field | undefined, corrected: Field | undefined): boolean {
  if (undoesLines(linesOf(own), linesOf(old), linesOf(corrected))) return true;
  const inOwn = partsOf(own);
  const inOld = partsOf(old);
  const inCorrected = partsOf(corrected);
  return [...new Set([...inOld.keys(), ...inCorrected.keys()])].some((key) =>
    undoesWithin(inOwn.get(key), inOld.get(key), inCorrected.get(key)),
  );
}

/** Values are compared key by key, since the same line may stand under several. */
export const undoes = (file: string, own: string, old: string, corrected: string) =>
  undoesWithin(parseYaml(own, file), parseYaml(old, file), parseYaml(corrected, file));
