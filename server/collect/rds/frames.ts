/** R's data frames, stacked as `rbind` stacks them, after a column for each axis. */
import { formatDouble, naInteger, naWord, type RValue, rStrings, stringsOf } from '../../formats/rds/value';
import { fileStart, vectorEnd, vectorStart } from '../../formats/rds/write';
import { sum } from '../../model/lists';
import { assemble, type Piece } from '../assemble';
import { keepAlike } from '../findings';
import { type Joined, type MergeContext, writeParts } from '../format';
import { takeEmpty } from '../placement';
import { axisColumns, inOrder, labelsOf } from '../tables/axis-columns';
import { classesOf, type RdsArray, type RdsFrame, type RdsUnpacker } from './chunk';
import { type CommonVector, reconcile, vectorParts } from './vectors';

// Other classes keep facts about one chunk's rows, such as its groups, which would be wrong for the stack.
const plainClasses = ['tbl_df', 'tbl', 'data.table', 'data.frame'];

interface Stretch {
  chunk: number;
  start: number;
  rows: number;
  rowNames: RdsFrame['rowNames'];
}

function repeated(type: 'integer' | 'double' | 'text', label: string, count: number): RValue {
  if (type === 'text') return rStrings(Array<string>(count).fill(label));
  return type === 'integer'
    ? { type, values: new Int32Array(count).fill(Number(label)) }
    : { type, values: new Float64Array(count).fill(Number(label)) };
}

/** Names that repeat get a number, as in `rbind`. Without any, the rows are numbered anew. */
function rowNamesOf(stretches: readonly Stretch[], total: number): RValue {
  if (!stretches.some(({ rowNames }) => rowNames?.length))
    return { type: 'integer', values: total > 0 ? Int32Array.of(naInteger, -total) : new Int32Array() };
  const given = stretches.flatMap(({ rows, rowNames }) =>
    Array.from({ length: rows }, (_, i) => rowNames?.[i] ?? String(i + 1)),
  );
  const taken = new Set(given);
  const counts = new Map<string, number>();
  return rStrings(
    given.map((name) => {
      let count = counts.get(name) ?? 0;
      while (count > 0 && taken.has(name + count)) count++;
      counts.set(name, count + 1);
      taken.add(name + (count || ''));
      return name + (count || '');
    }),
  );
}

/** As R would print it, but for times, which are in UTC. */
function cellText(vector: CommonVector, bytes: Buffer, at: number, strings: readonly (string | null)[]): string {
  const { type, attributes } = vector;
  const classes = classesOf(vector);
  if (type === 'raw') return bytes.toString('hex', at, at + 1);
  if (type === 'character') return strings[bytes.readInt32BE(at)] ?? 'NA';
  if (classes.includes('integer64')) return String(bytes.readBigInt64BE(at)).replace(`${-(2n ** 63n)}`, 'NA');
  const number = vector.itemSize === 4 ? bytes.readInt32BE(at) : bytes.readDoubleBE(at);
  if (vector.itemSize === 4 ? number === naInteger : Number.isNaN(number) && bytes.readInt32BE(at + 4) === naWord)
    return 'NA';
  if (type === 'logical') return number ? 'TRUE' : 'FALSE';
  if (type === 'complex')
    return `${formatDouble(number)}+${formatDouble(bytes.readDoubleBE(at + 8))}i`.replace('+-', '-');
  if (classes.includes('factor')) return stringsOf(attributes.get('levels'))?.[number - 1] ?? 'NA';
  const date = new Date(number * (classes.includes('Date') ? 86_400_000 : 1000)).toJSON() as string | null;
  if (date && classes.includes('Date')) return date.slice(0, -14);
  return date && classes.includes('POSIXct') ? date.replace('.000', '') : formatDouble(number);
}

/** `nothing` are the chunks that saved NULL. */
export function stackFrames(
  frames: Map<number, RdsFrame>,
  nothing: readonly number[],
  unpacker: RdsUnpacker,
  context: MergeContext,
): Joined | null {
  const { storage, findings } = context;
  const withoutColumns = takeEmpty(frames, ({ columns }) => columns.length === 0);
  findings.noteEmpty([...nothing, ...withoutColumns, ...takeEmpty(frames, ({ rows }) => rows === 0)]);
  for (const [chunk, { columns }] of frames) {
    const odd = columns.find(([, column]) => !column)?.[0];
    if (odd !== undefined) findings.misfit(chunk, `has a list or a matrix as its column "${odd}". Save plain columns`);
    if (new Map(columns).size < columns.length) findings.misfit(chunk, 'has two columns of one name. Rename one');
  }
  findings.prune(frames);
  const usual = keepAlike(
    frames,
    findings,
    ({ columns }) => columns.map(([name]) => `the column "${name}"`),
    'Give every chunk the same columns',
  );
  if (!usual) return null;
  const ownNames = usual.columns.map(([name]) => name);
  const byName = [...frames].map(([chunk, { columns }]) => [chunk, new Map(columns)] as const);
  const own = ownNames.map((name) => {
    const versions = new Map(byName.map(([chunk, columns]) => [chunk, columns.get(name) as RdsArray]));
    return { name, vector: reconcile(versions, context, ` in the column "${name}"`) };
  });
  findings.noteDropped(own.flatMap(({ name, vector }) => vector.dropped.map((one) => `${one} of ${name}`)));

  let total = 0;
  const stretches = [...inOrder(context, frames)].map(({ chunk, content }): Stretch => {
    const rows = content?.rows ?? 1;
    return { chunk, rows, start: (total += rows) - rows, rowNames: content?.rowNames ?? null };
  });
  const leading = axisColumns(context, ownNames).map(({ name, type }, i) => {
    const stored = ({ chunk, rows }: Stretch) =>
      unpacker.expanded(repeated(type, labelsOf(context, chunk)[i] ?? '', rows));
    return { name, vector: reconcile(new Map(stretches.map((one) => [one.chunk, stored(one) as RdsArray])), context) };
  });
  const columns = [...leading, ...own].map(({ name, vector }) => {
    const pieces = stretches.flatMap(({ chunk, start, rows }): Piece[] => {
      const elements = vector.elementsOf(chunk);
      return elements ? [{ box: { start: [start], count: [rows] }, ...elements }] : [];
    });
    return { ...vector, name, shape: [total], pieces };
  });
  const names = columns.map(({ name }) => name);

  function* parts(classes: string[]) {
    const attributes = new Map([
      ['names', rStrings(names)],
      ['class', rStrings(classes.filter((name) => plainClasses.includes(name)))],
      ['row.names', rowNamesOf(stretches, total)],
    ]);
    yield Buffer.concat([fileStart, vectorStart('list', columns.length, attributes)]);
    for (const column of columns) yield* vectorParts(column, unpacker, storage);
    yield vectorEnd(attributes);
  }
  function firstRows(most: number): string[][] {
    const count = Math.min(most, total);
    const strings = [...unpacker.strings.keys()];
    const cells = columns.map((column) => {
      const [[, bytes] = [null, Buffer.of()]] = assemble({ ...column, shape: [count] }, storage);
      return Array.from({ length: count }, (_, row) => cellText(column, bytes, row * column.itemSize, strings));
    });
    return [names, ...Array.from({ length: count }, (_, row) => cells.map((column) => column[row] ?? ''))];
  }
  const bytes = total * sum(columns.map(({ itemSize }) => itemSize));
  return {
    shape: [total, columns.length],
    firstRows,
    write: (path, progress) => writeParts(path, parts(usual.classes), bytes, progress),
  };
}
