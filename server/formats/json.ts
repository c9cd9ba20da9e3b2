/** The scalars of a JSON file, by their dotted paths and with their text as it was written. */
import { readFileSync, statSync } from 'node:fs';
import { Unsupported, WrongFormat } from './bytes';

const maxBytes = 16 * 2 ** 20;
const maxDepth = 100;

/** Python also writes NaN and Infinity. */
const token = /"[^"\\]*(?:\\.[^"\\]*)*"|NaN|-?Infinity|-?\d+(?:\.\d+)?(?:[eE][-+]?\d+)?/g;

/** JSON.parse would round large numbers and sort numeric keys, so each string and number becomes a string with a mark. */
const marked = (text: string) =>
  text.replace(token, (one) => (one.startsWith('"') ? `"s${one.slice(1)}` : `"n${one}"`));

interface Scalar {
  text: string;
  isString: boolean;
}

export type FlatRecord = Map<string, Scalar>;

const isRecord = (value: unknown) => typeof value === 'object' && value !== null && !Array.isArray(value);

function flatten(value: unknown, path: readonly string[], into: FlatRecord): FlatRecord {
  if (path.length > maxDepth) throw new Unsupported(`is nested more than ${maxDepth} deep`);
  if (typeof value === 'object' && value !== null) {
    for (const [key, member] of Object.entries(value))
      flatten(member, [...path, Array.isArray(value) ? key : key.slice(1)], into);
    return into;
  }
  const name = path.length > 0 ? path.join('.') : 'value';
  if (into.has(name)) throw new Unsupported(`has two values with the path "${name}". Rename the key that holds a dot`);
  const isString = typeof value === 'string' && value.startsWith('s');
  const text = typeof value === 'string' ? value.slice(1) : value === null ? '' : JSON.stringify(value);
  return into.set(name, { isString, text: isString ? text : text.replace('Infinity', 'Inf') });
}

/** A list of objects gives a record for each, and anything else gives one. */
export function readRecords(path: string): FlatRecord[] {
  if (statSync(path).size > maxBytes)
    throw new Unsupported('has more than 16 MB. Write large tables as CSV or Parquet');
  const text = new TextDecoder().decode(readFileSync(path));
  let value: unknown;
  try {
    value = JSON.parse(marked(text));
  } catch {
    throw new WrongFormat('is not one whole JSON value');
  }
  const records = Array.isArray(value) && value.every(isRecord) ? (value as unknown[]) : [value];
  return records.map((record) => flatten(record, [], new Map()));
}
