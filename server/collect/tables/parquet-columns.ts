/** The columns of a stack of Parquet files, and what Arrow and pandas are told of them. */
import { type Field, field, float64, int32, int64, Type, utf8 } from '@uwdata/flechette';
import type { KeyValue } from 'hyparquet';
import { type Column, keyIn, type ParquetFile, plainColumn } from '../../formats/parquet/read';
import { arrowSchema } from '../../formats/parquet/write';
import { keepAlike } from '../findings';
import type { MergeContext } from '../format';
import { axisColumns } from './axis-columns';

const arrowTypes = { INT64: int64, DOUBLE: float64, BYTE_ARRAY: utf8 };
const durationUnits = ['seconds', 'milliseconds', 'microseconds', 'nanoseconds'];

export const isOptional = ({ elements: [top] }: Column) => top.repetition_type === 'OPTIONAL';

/** pandas gives this type to a column that has nothing but None. */
export const isUntyped = ({ elements: [top] }: Column) => top.logical_type?.type === 'NULL';

/** Equal for columns whose pages can be copied into one. */
export function typeOf(column: Column): string {
  const { elements, arrow } = column;
  const duration = arrow?.type.typeId === Type.Duration ? ` ${durationUnits[arrow.type.unit]}` : '';
  // Such as pandas' periods, which are stored as plain counts of their frequency.
  const extension = ['name', 'metadata'].flatMap((key) => arrow?.metadata?.get(`ARROW:extension:${key}`) ?? []);
  const described = elements.map(({ name, type, type_length, repetition_type, converted_type, logical_type }, i) =>
    [
      i > 0 && name,
      repetition_type !== 'OPTIONAL' && repetition_type,
      type,
      type_length,
      logical_type ? Object.values(logical_type).join(' ') : converted_type,
    ]
      .filter(Boolean)
      .join(' '),
  );
  return [described.join(', ') + duration, ...extension].join(' ');
}

const isPlainNumber = (column: Column) =>
  /^(?:INT32|INT64|FLOAT|DOUBLE)(?: INTEGER \d+ true| INT_\d+)?$/.test(typeOf(column));

function typedColumn(name: string, type: keyof typeof arrowTypes, isRequired: boolean): Column {
  const text = type === 'BYTE_ARRAY' && ({ converted_type: 'UTF8', logical_type: { type: 'STRING' } } as const);
  const column = plainColumn({ name, type, repetition_type: isRequired ? 'REQUIRED' : 'OPTIONAL', ...text });
  return { ...column, arrow: field(name, arrowTypes[type](), !isRequired) };
}

/** As in pandas' concat, a column that some chunks lack is null there, and whole numbers beside floats become floats. */
export function ownColumns(files: Map<number, ParquetFile>, { findings }: MergeContext): Column[] {
  const names = new Set([...files.values()].flatMap(({ columns }) => [...columns.keys()]));
  return [...names].flatMap((name) => {
    const all = [...files].flatMap(([chunk, { columns }]) =>
      columns.has(name) ? [[chunk, columns.get(name) as Column] as const] : [],
    );
    const isEverywhere = all.length === files.size;
    // pandas writes its row numbers only where rows were left out.
    if (!isEverywhere && /^__index_level_\d+__$/.test(name) && all.every(([, one]) => isPlainNumber(one))) return [];
    if (!isEverywhere) findings.notes.add(`Some chunks lack the column "${name}", so it is null in their rows.`);
    const typed = new Map(all.filter(([, column]) => !isUntyped(column)));
    const versions = [...typed.values()];
    if (new Set(versions.map(typeOf)).size > 1 && versions.every(isPlainNumber)) {
      const isWhole = versions.every((column) => typeOf(column).startsWith('INT'));
      findings.notes.add(
        `The column "${name}" differs in type between the chunks, and so is converted to ${isWhole ? 'int64' : 'double'}.`,
      );
      return typedColumn(name, isWhole ? 'INT64' : 'DOUBLE', false);
    }
    const advice = 'Write every chunk with one schema';
    const column =
      keepAlike(typed, findings, (one) => [`the column "${name}" as ${typeOf(one)}`], advice) ?? all[0]?.[1];
    for (const chunk of column && !isOptional(column) ? files.keys() : [])
      if (!typed.has(chunk)) findings.misfit(chunk, `has no values for the required column "${name}". ${advice}`);
    if (!column) return [];
    return column.range ? { ...typedColumn(name, 'INT64', false), pandas: column.pandas } : column;
  });
}

export function leadingColumns(own: readonly Column[], context: MergeContext): Column[] {
  const types = { integer: 'INT64', double: 'DOUBLE', text: 'BYTE_ARRAY' } as const;
  const names = own.map(({ name }) => name);
  return axisColumns(context, names).map(({ name, type }) => typedColumn(name, types[type], true));
}

/** Together the chunks may have more categories than any one of them can number. */
function roomy(one: Field, id: number): Field {
  return one.type.typeId === Type.Dictionary ? { ...one, type: { ...one.type, indices: int32(), id } } : one;
}

export function footerKeys(columns: readonly Column[], files: readonly ParquetFile[]): KeyValue[] {
  const [first] = files;
  const isShared = (valueOf: (file: ParquetFile) => unknown) =>
    first && files.every((file) => valueOf(file) === valueOf(first));
  // Most other keys repeat the schema of one chunk, and would hide the axes.
  const pairs = ['geo', 'PANDAS_ATTRS'].flatMap((key): KeyValue[] => {
    const value = first && keyIn(first.metadata, key);
    return value && isShared(({ metadata }) => keyIn(metadata, key)) ? [{ key, value }] : [];
  });
  if (first?.index) {
    const pandas = {
      index_columns: isShared(({ index }) => JSON.stringify(index)) ? first.index : [],
      column_indexes: [],
      columns: columns.flatMap((column) => column.pandas ?? []),
      pandas_version: '1.0.0',
    };
    pairs.push({ key: 'pandas', value: JSON.stringify(pandas) });
  }
  const fields = columns.flatMap(({ arrow }, i) => (arrow ? roomy(arrow, 1000 + i) : []));
  return fields.length === columns.length ? [...pairs, arrowSchema(fields, pairs)] : pairs;
}
