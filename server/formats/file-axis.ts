/** The axis `{files: "~/fq/*_R1.fastq.gz"}`. */
import type { PlainAxis } from '../model/run/axes';
import type { Field } from './yaml-field';

const example = '{files: "~/fq/*_R1.fastq.gz"}';
/** `a2` before `a10`. The order numbers the chunks, so it must stay as it is. */
const byName = new Intl.Collator('en', { numeric: true }).compare;

/** A pattern as the cluster resolved it, and the absolute paths that it matches. */
export interface Matches {
  /** What lies around the stars. */
  pieces: string[];
  paths: string[];
}

export function readPattern(field: Field): string {
  const pattern = field.matching(/^[^\p{Cc}]*\*[^\p{Cc}]*$/u, 'is not a path with a *', example);
  if (pattern.includes('**'))
    field.fail('** does not look into subfolders. Write one * for each level, as in fq/*/*.gz');
  return pattern;
}

/** The value is what the star matched; of several, those parts joined by _. The second member has the paths. */
export function fileAxis(name: string, field: Field, { pieces, paths }: Matches): [PlainAxis, PlainAxis] {
  if (paths.length === 0)
    field.fail(`no file on the cluster matches ${pieces.join('*')}. Only * and a leading ~ are expanded.`);
  const escaped = pieces.map((piece) => piece.replace(/[^\w/]/g, '\\$&'));
  const matcher = new RegExp(`^${escaped.join('([^/]*)')}$`);
  const byValue = new Map<string, string>();
  for (const path of paths) {
    if (path.includes('\uFFFD')) field.fail(`the name of ${path} is not UTF-8. Rename that file.`);
    const value = matcher.exec(path)?.slice(1).join('_') ?? path;
    if (byValue.has(value)) field.fail(`${byValue.get(value)} and ${path} would both be "${value}". Use a table.`);
    byValue.set(value, path);
  }
  const sorted = [...byValue].sort(([a], [b]) => byName(a, b) || (a < b ? -1 : 1));
  return [
    { kind: 'values', name, values: sorted.map(([value]) => value) },
    { kind: 'values', name: `${name}_path`, values: sorted.map(([, path]) => path) },
  ];
}
