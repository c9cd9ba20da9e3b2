import { resolve } from 'node:path';
import { keysIn } from '../model/run/keys';
import { groupBy } from '../model/lists';
import {
  type Axis,
  axisLabel,
  axisLength,
  inputsVariable,
  maxChunks,
  membersOf,
  ownVariables,
  type PlainAxis,
  totalChunks,
  variableNames,
} from '../model/run/axes';
import { rowKey } from '../model/run/growth';
import { didYouMean, firstFew } from '../model/text';
import { expandHome } from '../system/paths';
import { fileAxis, type Matches, readPattern } from './file-axis';
import { numbersBetween } from './number-range';
import { parseTable } from './table';
import { readText } from './text-file';
import type { Field } from './yaml-field';

const example = 'year: [1994, 1995], member: {count: 10} or lon: {size: 360, parts: 48}';

// Lists and ranges as R, MATLAB, Python or a shell write them, which YAML would take for a single value.
const looksLikeSeveral = /,|^[-\d.]+(?:[\s;]+[-\d.]+)+$|^\d+\s*(?:\.{2,3}|:)\s*\d+$|^(?:range|seq)\(/;

function readValues(field: Field): string[] {
  const items = field.list();
  if (items.length === 0) field.fail(`an axis needs at least one value. Example: ${example}`);
  return items.map((item) => {
    if (item.isEmpty) item.fail(`a value is missing; write "" for empty text. Example: ${example}`);
    const text = item.text(example);
    if (items.length === 1 && item.isUnquoted && looksLikeSeveral.test(text)) {
      item.fail(
        `${JSON.stringify(text.slice(0, 60))} would be one single value. If that is meant, put it in quotes. For several: ${example}`,
      );
    }
    return text;
  });
}

const formOf = (field: Field) => field.keys(keysIn('axis'), example);

const typedAxes = (axes: Field | undefined) => axes?.entries(`axes: {${example.replace(' or', ',')}}`) ?? [];

/** Those that the cluster must list. */
export const patternsIn = (axes: Field | undefined) =>
  typedAxes(axes)
    .flatMap(([, field]) => (field.isMap && formOf(field).files) || [])
    .map(readPattern);

/** An axis, and what varies with it. */
function readAxis(name: string, field: Field, matches: AxisSources['matches']): [PlainAxis, ...PlainAxis[]] {
  if (!field.isMap) return [{ kind: 'values', name, values: readValues(field) }];
  const form = formOf(field);
  const { count, size, parts, from, to, step, files } = form;
  const has = (keys: number) => Object.keys(form).length === keys;
  if (count && has(1)) return [{ kind: 'count', name, count: count.count('count: 10') }];
  if (from && to && has(step ? 3 : 2)) return [{ kind: 'values', name, values: numbersBetween(from, to, step) }];
  if (files && has(1))
    return fileAxis(name, files, matches.get(readPattern(files)) ?? files.fail('it was not listed.'));
  if (!size || !parts || !has(2))
    field.fail(`give either count, or both size and parts, or from and to, or files. Example: ${example}`);
  const axis = { kind: 'parts', name, size: size.count('size: 360'), parts: parts.count('parts: 48') } as const;
  if (axis.parts > axis.size) {
    parts.fail(`${axis.size} elements cannot be cut into ${axis.parts} parts. Example: {size: 360, parts: 48}`);
  }
  return [axis];
}

const joined = (first: PlainAxis, ...others: PlainAxis[]): Axis =>
  others.length === 0 ? first : { kind: 'joined', name: first.name, members: [first, ...others] };

/** Constants stay beside the zip. */
function zipped(axes: readonly Axis[], rows: readonly PlainAxis[], field: Field): Axis[] {
  const constants = axes.filter((axis) => axisLength(axis) === 1);
  const [first, ...others] = [...axes.filter((axis) => !constants.includes(axis)).flatMap(membersOf), ...rows];
  const odd = first && others.find((axis) => axisLength(axis) !== axisLength(first));
  if (odd)
    field.fail(
      `zip needs axes of one length, but ${first.name} has ${axisLength(first)} values and ${odd.name} has ${axisLength(odd)}.`,
    );
  return first ? [joined(first, ...others), ...constants] : constants;
}

export const readComment = (field: Field) =>
  field.matching(/^[!#%&*/@-]{1,4}$/, 'is not a sign such as # or //', 'comment: "#"');

/** One for each distinct combination of some of an axis's columns. */
function distinctRows(columns: readonly PlainAxis[], length: number): Axis[] {
  const rows = [...groupBy(Array(length).keys(), (position) => rowKey(columns, position)).values()];
  const [first, ...others] = columns.map(
    (column): PlainAxis => ({
      kind: 'values',
      name: column.name,
      values: rows.map(([position = 0]) => axisLabel(column, position)),
    }),
  );
  return first ? [joined(first, ...others)] : [];
}

export function checkAxisName(field: Field, name: string, axes: readonly Axis[], help: string): void {
  const known = axes.flatMap(membersOf).map((axis) => axis.name);
  if (!known.includes(name))
    field.fail(`there is no axis or column "${name.slice(0, 60)}".${didYouMean(name, known)} ${help}`);
}

/** A step's own axes. One that is named comes whole, with all that varies with it. `own` always stays. */
function chosenAxes(each: Field, axes: readonly Axis[], own: string | undefined): Axis[] {
  const known = axes.flatMap(membersOf).map(({ name }) => name);
  const help = known.length > 0 ? `There are: ${firstFew(known, 20).join(', ')}.` : 'For one chunk, write each: []';
  const names = each.list().map((item) => {
    const name = item.text('each: [lon]');
    checkAxisName(item, name, axes, help);
    return name;
  });
  return axes.flatMap((axis) => {
    if (axis.name === own || names.includes(axis.name)) return axis;
    return distinctRows(
      membersOf(axis).filter(({ name }) => names.includes(name)),
      axisLength(axis),
    );
  });
}

/** What the axes have from elsewhere. */
export interface AxisSources {
  /** By pattern. */
  matches: ReadonlyMap<string, Matches>;
  /** A script's tasks or a list's lines. It comes first. */
  own: { axis: PlainAxis; field: Field; mayBeOverruled: boolean } | null;
}

export function readAxes(
  keys: Partial<Record<'axes' | 'table' | 'comment' | 'combine' | 'each' | 'after', Field>>,
  folder: string,
  { matches, own }: AxisSources,
) {
  const owners = new Map(
    [...ownVariables, ...(keys.after ? [inputsVariable] : [])].map((variable) => [variable, 'chunkwatch']),
  );
  const claim = (axis: PlainAxis, what: string, field: Field) => {
    for (const variable of variableNames(axis)) {
      const owner = owners.get(variable);
      if (owner)
        field.fail(`${variable} is already set by ${owner}. Rename the ${what} "${axis.name}". Example: ${axis.name}2`);
      owners.set(variable, `the ${what} "${axis.name}"`);
    }
    return axis;
  };
  const entries = typedAxes(keys.axes);
  const stands = own && !(own.mayBeOverruled && entries.some(([name]) => name === own.axis.name));
  const typed: { axis: Axis; field: Field }[] = stands ? [{ ...own, axis: claim(own.axis, 'axis', own.field) }] : [];
  for (const [name, value] of entries) {
    if (!/^[^\p{Cc}:]{1,100}$/u.test(name)) {
      value.fail(`an axis needs a name of one short line, and a space after its colon. Example: ${example}`);
    }
    const members = readAxis(name, value, matches);
    for (const member of members) claim(member, 'axis', value);
    typed.push({ axis: joined(...members), field: value });
  }

  const { table, comment, combine } = keys;
  if (!table) comment?.fail('it marks the rows of "table" that are passed over, and there is no table.');
  const warnings: string[] = [];
  const rows: PlainAxis[] = [];
  if (table) {
    const file = resolve(folder, expandHome(table.text('table: samples.csv')));
    const text = table.parsed(() => readText(file), '');
    const { columns, warnings: doubts } = parseTable(text, file, comment && readComment(comment));
    warnings.push(...doubts);
    rows.push(claim({ kind: 'count', name: 'row', count: columns[0]?.values.length ?? 0 }, "table's own axis", table));
    for (const column of columns) rows.push(claim({ kind: 'values', ...column }, 'column', table));
  }

  const plain = typed.map(({ axis }) => axis);
  const [row, ...columns] = rows;
  const isZip = combine?.oneOf(['product', 'zip']) === 'zip';
  const all = isZip ? zipped(plain, rows, combine) : [...plain, ...(row ? [joined(row, ...columns)] : [])];
  const axes = keys.each ? chosenAxes(keys.each, all, own?.axis.name) : all;
  if (totalChunks(axes) > maxChunks) {
    const culprit = typed.find((_, i) => totalChunks(plain.slice(0, i + 1)) > maxChunks)?.field ?? table;
    culprit?.fail(
      `this makes ${totalChunks(axes).toLocaleString('en')} chunks or more, and the limit is ${maxChunks.toLocaleString('en')}. ` +
        'Give each chunk a range of the work. Example: {size: 5000000, parts: 1000}',
    );
  }
  return { axes, warnings };
}
