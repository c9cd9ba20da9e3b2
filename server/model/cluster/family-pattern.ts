/** Proposes the pattern for a family of job names: what varies becomes a part, with a name where one can be told. */

/** Whole numbers, and those such as 0.01 and 1e-3. */
const number = /\d+(?:\.\d+)?(?:e-\d+)?/g;
/** A dot or a minus within a number separates nothing. */
const separator = /([_:=,/+@()[\]\s]+|(?<!\d)\.|\.(?!\d)|(?<!\de)-|-(?!\d))/;

export const withoutNumbers = (name: string) => name.replace(number, '0');

/** Fields at the even places, and what separates them at the odd ones. */
export const fieldsOf = (name: string) => name.split(separator);

/** Of a field without its numbers. */
export const isNumber = (field: string) => field === '0';

const knownValues = Object.entries({
  year: /^(?:18[5-9]|19\d|2[01]\d)\d$/,
  date: /^(?:19|20)\d\d(?:0[1-9]|1[0-2])(?:[0-3]\d)?$/,
  month: /^(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)$/i,
  season: /^(?:djf|mam|jja|son|spring|summer|autumn|fall|winter)$/i,
  region: /^(?:(?:north|south)(?:east|west)?|east|west|central)$/i,
});

interface Part {
  values: string[];
  /** The word that seems to name it, as `seed` does in `fit_seed3` and `fit_seed_3`. */
  label?: string;
}

type Piece = string | Part;

const partOrText = (values: string[], label?: string): Piece =>
  values.every((value) => value === values[0]) ? (values[0] ?? '') : { values, label };

/** `values` are one field of all the names. */
function piecesOf(values: string[], wordBefore: string | undefined): Piece[] {
  const [first = ''] = values;
  const form = withoutNumbers(first);
  if (values.some((value) => withoutNumbers(value) !== form)) return [{ values }];
  const numbers = values.map((value) => value.match(number) ?? []);
  return first.split(number).flatMap((text, i, texts) => {
    if (i === texts.length - 1) return text;
    const column = numbers.map((all) => all[i] ?? '');
    return [text, partOrText(column, text || wordBefore)];
  });
}

function namesFor({ values, label = '' }: Part): string[] {
  const known = knownValues.find(([, form]) => values.every((value) => form.test(value)))?.[0];
  const own = /^[a-z]{2,20}$/i.test(label) ? label.toLowerCase() : undefined;
  const letters = values.every((value) => isNumber(withoutNumbers(value))) ? 'nmkij' : 'abcde';
  return [known, own, ...letters].filter((name) => name !== undefined);
}

/** The names must have the same separators. */
export function proposePattern(names: readonly string[]): string {
  const split = [...new Set(names)].map(fieldsOf);
  const columns = split[0]?.map((_, i) => [...new Set(split.map((fields) => fields[i] ?? ''))]) ?? [];
  const pieces = columns.flatMap((values, i) => {
    // The first word names the whole family.
    const before = i > 2 ? columns[i - 2] : undefined;
    return values.length === 1 ? values : piecesOf(values, before?.length === 1 ? before[0] : undefined);
  });
  const taken = new Set<string>();
  const written = pieces.map((piece) => {
    if (typeof piece === 'string') return piece;
    const name = namesFor(piece).find((one) => !taken.has(one)) ?? `part${taken.size + 1}`;
    taken.add(name);
    return `{${name}}`;
  });
  return written.join('');
}
