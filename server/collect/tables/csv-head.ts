/** What the first rows of a text table show: what separates its cells, and whether it has a header. */
import { Damaged, Unsupported } from '../../formats/bytes';
import { asText, type Dialect, readRows } from '../../formats/csv';
import type { Output } from '../../model/run/run';
import { shortened } from '../../model/text';

const sampleBytes = 4096;
const number = /^\s*(?:[-+]?(?:\d+[.,]?\d*|\.\d+)(?:[ed][-+]?\d+)?|[-+]?inf(?:inity)?|-?nan)\s*$/i;
const otherValue = /^\s*(?:NA|true|false|\d{4}-\d\d-\d\d(?:[ T][\d:.+Z-]+)?)\s*$/i;

export const isValue = (cell: string) => number.test(cell) || otherValue.test(cell);
export const isBlank = (row: readonly string[]) => row.length === 1 && row[0]?.trim() === '';

export const delimiterNames: Record<string, string> = {
  ',': 'commas',
  ';': 'semicolons',
  '\t': 'tabs',
  '|': 'bars',
  ' ': 'spaces',
};

export interface Head extends Dialect {
  /** The first row that is not blank. */
  first: string[];
  /** Each later row begins with its name, for which the header has no cell, as R's write.table has it. */
  hasRowNames: boolean;
  /** The next few rows. */
  body: string[][];
}

/** The start of a file, as one delimiter splits it. */
function sampleOf(path: string, dialect: Dialect): string[][] {
  const sample: string[][] = [];
  for (const { rows } of readRows(path, dialect, sampleBytes)) {
    sample.push(...rows.filter((row) => !isBlank(row)));
    if (sample.length > 1) break;
  }
  return sample;
}

function headOf([first = [], ...body]: string[][], dialect: Dialect, header: Output['header']) {
  // NumPy puts "# " before a header.
  const cells = dialect.delimiter === ' ' && first[0] === '#' ? first.slice(1) : first;
  const hasRowNames =
    header !== false &&
    body.length > 0 &&
    body.every((row) => row.length === cells.length + 1) &&
    // Otherwise it may be a delimiter at the end of each row, or a comma within a number.
    body.some((row) => row.at(-1) !== '') &&
    /[\t ]/.test(dialect.delimiter);
  const width = cells.length + Number(hasRowNames);
  const fits = width > 1 && body.every((row) => row.length === width);
  return { ...dialect, first: cells, hasRowNames, fits, body };
}

type Reading = ReturnType<typeof headOf>;

/** A single column may have spaces or tabs in its text. `isQuoted`: its quotes show that it has further columns. */
function isPlausible({ delimiter, first, body, hasRowNames }: Reading, isQuoted: boolean): boolean {
  if (isQuoted) return true;
  if (delimiter !== ' ') return first.length > 1;
  const rows = body.length > 0 ? body : [first];
  const isDateAndTime = (row: string[]) => row.length === 2 && isValue(row.join(' '));
  return !hasRowNames && rows.flat().every(isValue) && !rows.some(isDateAndTime) && !/[,;\t]/.test(first.join(''));
}

/** The ways in which a file can be read, the likeliest first. None if it holds no cell at all. */
export function headsOf(path: string, { delimiter, comment, header }: Output, usual: string): Head[] {
  const delimiters = delimiter ? [delimiter] : [...new Set([usual, ...Object.keys(delimiterNames)])];
  const failures: Damaged[] = [];
  const readings = delimiters.flatMap((one) => {
    try {
      return headOf(sampleOf(path, { delimiter: one, comment }), { delimiter: one, comment }, header);
    } catch (error) {
      if (!(error instanceof Damaged)) throw error;
      failures.push(error);
      return [];
    }
  });
  const [likeliest] = readings;
  const isDamage = (error: Damaged) => !(error instanceof Unsupported);
  if (!likeliest) throw failures.reduce((told, error) => (isDamage(error) && !isDamage(told) ? error : told));
  if (readings.every(({ first }) => first.length === 0 || isBlank(first))) return [];

  const isQuoted = failures.length > 0 && readings.every((one) => !one.fits || /[\t ]/.test(one.delimiter));
  const fitting = readings.filter((one) => one.fits && (delimiter !== undefined || isPlausible(one, isQuoted)));
  const hasOnlyDecimalCommas = ({ body }: Reading) =>
    body.length > 0 && body.flat().every((cell) => !cell.includes(',') || number.test(cell));
  const clear =
    fitting.find((one) => one.delimiter === '\t') ??
    fitting.find((one) => one.delimiter === ';' && hasOnlyDecimalCommas(one));
  if (clear) return [clear];
  const signs = fitting.filter((one) => one.delimiter !== ' ');
  if (fitting.length > 0) return signs.length > 0 ? signs : fitting;
  // It has one column, or rows that differ in length, which reading it will show.
  const widest = readings.find((one) => one.first.length > 1 && one.delimiter !== ' ');
  if (!widest && failures[0] && likeliest.delimiter !== delimiters[0]) throw failures[0];
  return [{ ...(widest ?? likeliest), hasRowNames: false }];
}

export const quoted = (cells: readonly string[], delimiter: string) =>
  JSON.stringify(shortened(asText(cells.join(delimiter)), 60));

/** Throws if the first row is more likely data than names. */
export function checkHeader({ first }: Head): void {
  // pandas leaves the first cell empty, and numbers the columns that have no names.
  const isFromPandas = first[0] === '' && first.slice(1).every((cell, i) => cell === String(i));
  if (isFromPandas || !first.every((cell) => cell === '' || isValue(cell))) return;
  throw new Unsupported(
    'begins with a row of values, and not of names. Give the output "header: false" if that row is data, or "header: true" if it names the columns',
  );
}

/** The row below the header, if it has only words, and those above numbers: units, or pandas' second level of names. */
export function secondHeader({ body }: Head): string[] | null {
  const second = body[0] ?? [];
  const last = body.at(-1) ?? [];
  const isAboveNumbers = second.some((cell, i) => cell !== '' && number.test(last[i] ?? ''));
  return isAboveNumbers && !second.some(isValue) ? second : null;
}
