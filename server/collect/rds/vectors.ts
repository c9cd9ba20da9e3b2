/** Makes one kind of R vector of the chunks' own: the arrays of an output, or one column of its data frames. */
import { itemSizes, naInteger, type RValue, rNull, rStrings, stringsOf } from '../../formats/rds/value';
import { encode, encodeString, vectorEnd, vectorStart } from '../../formats/rds/write';
import { product } from '../../model/lists';
import { type Assembly, assemble, bandBytes, type Piece } from '../assemble';
import { keepAlike } from '../findings';
import type { MergeContext } from '../format';
import type { Storage } from '../storage';
import { classesOf, type RdsArray, type RdsUnpacker } from './chunk';

type Type = RdsArray['type'];

export interface CommonVector extends Pick<Assembly, 'itemSize' | 'fill'> {
  type: Type;
  /** All but those of its shape. */
  attributes: Map<string, RValue>;
  /** The names of those that the chunks do not agree on. */
  dropped: string[];
  /** Null for a chunk that has nothing but NA, which the fill gives. */
  elementsOf(chunk: number): Omit<Piece, 'box'> | null;
}

/** Each can hold those before it. */
export const numberTypes: Type[] = ['logical', 'integer', 'double', 'complex'];
const naDouble = Buffer.from('7ff00000000007a2', 'hex');
const naInteger64 = Buffer.from('8000000000000000', 'hex');
const missing: Record<Type, Buffer> = {
  logical: Buffer.from('80000000', 'hex'),
  integer: Buffer.from('80000000', 'hex'),
  double: naDouble,
  complex: naDouble,
  raw: Buffer.of(0),
  character: Buffer.of(0),
};
const sizeOf = (type: Type) => (type === 'character' ? 4 : itemSizes[type]);
const ofShape = ['dim', 'dimnames', 'names'];
// These say the same of each element, however many there are.
const classesOfElements = [
  'factor',
  'Date',
  'POSIXct',
  'difftime',
  'integer64',
  'table',
  'vctrs_vctr',
  'labelled',
  'AsIs',
];
const secondsIn: Record<string, number> = { secs: 1, mins: 60, hours: 3600, days: 86_400, weeks: 604_800 };

const textsOf = ({ attributes }: RdsArray, name: string) => stringsOf(attributes.get(name)) ?? [];
const secondsOf = (vector: RdsArray) =>
  classesOf(vector).includes('difftime') ? secondsIn[textsOf(vector, 'units')[0] ?? ''] : undefined;
const isFactor = (vector: RdsArray) => vector.type === 'integer' && classesOf(vector).includes('factor');

/** The class of an object whose attributes describe one chunk as a whole, as those of `dist` and `zoo` do. */
function classOfWhole(vector: RdsArray): string | undefined {
  const classes = classesOf(vector);
  const hasOwnAttributes = [...vector.attributes.keys()].some((name) => ![...ofShape, 'class', 'units'].includes(name));
  return hasOwnAttributes && !classes.some((name) => classesOfElements.includes(name)) ? classes[0] : undefined;
}

/** `array(NA, …)` is logical, and fits beside any type and class. */
function isAllMissing({ type, extent, length }: RdsArray, storage: Storage): boolean {
  return type === 'logical' && storage.bytes(extent, 0, 4 * length).equals(Buffer.alloc(4 * length, missing.logical));
}

/** What gives a vector's values their meaning, and cannot be reconciled. */
function meaningOf(vector: RdsArray): string {
  const { type, attributes } = vector;
  const classes = classesOf(vector);
  const hasOwnLevels = attributes.has('levels') && (!isFactor(vector) || classes.includes('ordered'));
  const units = secondsOf(vector) ? undefined : attributes.get('units');
  // The package "units" keeps a list of a numerator and a denominator.
  const unitParts = units?.type === 'list' ? units.values : units ? [units] : [];
  return [
    numberTypes.includes(type) ? 'numbers' : type === 'raw' ? 'raw bytes' : 'text',
    classes.length > 0 && `of the class ${classes.join(' ')}`,
    hasOwnLevels && `with the levels ${textsOf(vector, 'levels').join(' ')}`,
    units &&
      `with the units ${unitParts
        .map((part) => stringsOf(part)?.join(' '))
        .filter(Boolean)
        .join('/')}`,
  ]
    .filter(Boolean)
    .join(' ');
}

/** To a wider type, and in other units: a number becomes `number * times / over`. */
function widening(from: Type, to: Type, times = 1, over = 1): Piece['stored'] {
  const fromSize = sizeOf(from);
  const toSize = sizeOf(to);
  if (fromSize === toSize && times === over) return undefined;
  const convert = (source: Buffer, into: Buffer) => {
    into.fill(0);
    for (let i = 0; i < source.length / fromSize; i++) {
      const number = fromSize === 4 ? source.readInt32BE(4 * i) : source.readDoubleBE(8 * i);
      if (fromSize === 4 && number === naInteger) into.fill(naDouble, i * toSize, (i + 1) * toSize);
      // Only its bits tell NA from NaN.
      else if (Number.isNaN(number)) source.copy(into, i * toSize, 8 * i, 8 * i + 8);
      else into.writeDoubleBE(times === over ? number : (number * times) / over, i * toSize);
    }
  };
  return { itemSize: fromSize, convert };
}

function relevelling(own: readonly (string | null)[], codes: ReadonlyMap<string | null, number>): Piece['stored'] {
  const changed = own.map((level) => codes.get(level) ?? naInteger);
  if (changed.every((code, i) => code === i + 1)) return undefined;
  const convert = (source: Buffer, into: Buffer) => {
    for (let at = 0; at < source.length; at += 4)
      into.writeInt32BE(changed[source.readInt32BE(at) - 1] ?? naInteger, at);
  };
  return { itemSize: 4, convert };
}

function sharedAttributes(vectors: readonly RdsArray[]) {
  const names = new Set(vectors.flatMap(({ attributes }) => [...attributes.keys()]));
  const attributes = new Map<string, RValue>();
  const dropped = new Set<string>();
  for (const name of [...names].filter((one) => !ofShape.includes(one))) {
    const value = vectors[0]?.attributes.get(name) ?? rNull;
    const bytes = value.type === 'other' || value.type === 'environment' ? null : encode(value);
    if (bytes && vectors.every((one) => bytes.equals(encode(one.attributes.get(name) ?? rNull))))
      attributes.set(name, value);
    else dropped.add(name);
  }
  return { attributes, dropped };
}

/** Chunks whose values mean something else than most become misfits. `where` names a column. */
export function reconcile(vectors: ReadonlyMap<number, RdsArray>, context: MergeContext, where = ''): CommonVector {
  const { storage, findings } = context;
  const telling = new Map([...vectors].filter(([, vector]) => !isAllMissing(vector, storage)));
  keepAlike(telling, findings, (vector) => [meaningOf(vector) + where], 'Convert them to one kind before saving');
  const all = [...telling.values()];
  const [first] = all;
  const { attributes, dropped } = sharedAttributes(all);
  const settle = (name: string, value: RValue | undefined) =>
    dropped.delete(name) && value && attributes.set(name, value);

  const levels = new Set(first && isFactor(first) ? all.flatMap((vector) => textsOf(vector, 'levels')) : []);
  const codes = new Map([...levels].map((level, i) => [level, i + 1]));
  if (levels.size > 0) settle('levels', rStrings([...levels]));
  const unit = first && secondsOf(first);
  const isRescaled = all.some((vector) => secondsOf(vector) !== unit);
  if (first && isRescaled) {
    settle('units', first.attributes.get('units'));
    findings.notes.add(
      `The durations${where} are all given in ${textsOf(first, 'units')[0]}, as the first chunk has them.`,
    );
  }
  // A time is stored in seconds since 1970, and its zone only says how it is shown.
  if (first && settle('tzone', first.attributes.get('tzone')))
    findings.notes.add(`The times${where} are shown in the time zone of the first chunk.`);
  // It gives the start and end of one chunk's series, and R refuses it for any other length.
  if (context.files.length > 1 && first?.attributes.has('tsp')) {
    for (const name of ['tsp', 'class']) attributes.delete(name);
    dropped.delete('tsp');
    findings.warnings.add(`The time series${where} are joined as plain numbers, without their start and frequency.`);
  } else if (context.files.length > 1 && first && !where && classOfWhole(first)) {
    attributes.clear();
    findings.warnings.add(`The "${classOfWhole(first)}" objects are joined as plain values, without their attributes.`);
  }

  const types = new Set([...all.map((vector) => vector.type), ...(isRescaled ? (['double'] as const) : [])]);
  const type = [...types].sort((a, b) => numberTypes.indexOf(b) - numberTypes.indexOf(a))[0] ?? 'logical';
  return {
    type,
    attributes,
    dropped: [...dropped],
    itemSize: sizeOf(type),
    fill: first && classesOf(first).includes('integer64') ? naInteger64 : missing[type],
    elementsOf(chunk) {
      const vector = telling.get(chunk);
      if (!vector) return null;
      const stored = isFactor(vector)
        ? relevelling(textsOf(vector, 'levels'), codes)
        : widening(vector.type, type, secondsOf(vector), unit);
      return { extent: vector.extent, stored };
    },
  };
}

/** A vector as R serialises it. */
export function* vectorParts(
  { type, attributes, ...assembly }: Assembly & Pick<CommonVector, 'type' | 'attributes'>,
  unpacker: RdsUnpacker,
  storage: Storage,
): Generator<Buffer> {
  yield vectorStart(type, product(assembly.shape), attributes);
  const strings = type === 'character' ? [...unpacker.strings.keys()] : null;
  const encoded: Buffer[] = [];
  const stringAt = (number: number) => (encoded[number] ??= encodeString(strings?.[number] ?? null));
  for (const [, band] of assemble(assembly, storage, strings ? 2 ** 20 : bandBytes / 2)) {
    yield strings
      ? Buffer.concat(Array.from({ length: band.length / 4 }, (_, i) => stringAt(band.readInt32BE(4 * i))))
      : band;
  }
  yield vectorEnd(attributes);
}
