/** One way of storing a variable that holds every chunk's values: its type, packing, fill value and units of time. */
import { type Attribute, sizeOf, type VariableHead } from '../../formats/netcdf/model';
import { calendarNamed, commonTimeUnits, parseTimeUnits, type TimeUnits } from '../../formats/netcdf/time-units';
import {
  bytesFor,
  defaultFills,
  fillsOf,
  isNumber,
  masking,
  type NumberType,
  notATime,
  numbersIn,
  packingOf,
  textAttribute,
  textOf,
  unpacking,
} from '../../formats/netcdf/values';
import { type Piece, padding } from '../assemble';
import type { ChunkVariable } from './chunk';

type Attributes = Map<string, Attribute>;

export interface Encoding extends Pick<VariableHead, 'type' | 'attributes'> {
  itemSize: number;
  fill: Buffer;
  storedOf(variable: ChunkVariable): Piece['stored'];
  /** The names of the attributes that the chunks do not agree on. */
  dropped: string[];
  /** What had to be done, to follow the variable's name. */
  note?: string;
}

export interface Needs {
  hasGaps: boolean;
  isCoordinate: boolean;
  /** Of text that is stored as `char`. */
  width: number;
  /** Is given words that follow the variable's name, while its values are converted. */
  warn: (text: string) => void;
}

const ofPacking = ['scale_factor', 'add_offset', '_Unsigned'];
const ofFills = ['_FillValue', 'missing_value'];
const ofRanges = ['valid_min', 'valid_max', 'valid_range', 'actual_range'];
const ofMeaning = ['units', 'flag_values', 'flag_masks', 'flag_meanings', 'positive'];
const unpackedFill = -9999;
// Every value of a small type may be a real one, so a fill value needs a larger type.
const roomier: Partial<Record<NumberType, NumberType>> = { i1: 'i2', u1: 'i2', i2: 'i4', u2: 'i4' };

export const timeUnitsOf = ({ attributes }: Pick<VariableHead, 'attributes'>) =>
  parseTimeUnits(textOf(attributes.get('units')), textOf(attributes.get('calendar')));

/** What gives its values their meaning, and cannot be reconciled. Each completes "has …". */
export function meaningOf(variable: ChunkVariable): string[] {
  const { name, type, attributes } = variable;
  const time = timeUnitsOf(variable);
  const said = (key: string) => (attributes.has(key) ? `"${textOf(attributes.get(key))}" as ${name}:${key}` : []);
  const calendar = time?.calendar ?? calendarNamed(textOf(attributes.get('calendar')));
  return [
    `${isNumber(type) ? 'numbers' : type === 'S1' ? 'characters' : 'strings'} in "${name}"`,
    ...(time ? [`${time.origin ? 'dates' : 'durations'} in "${name}"`] : []),
    ...(calendar === 'standard' || calendar === 'duration' ? [] : [`the ${calendar} calendar for "${name}"`]),
    ...ofMeaning.filter((key) => !(time && key === 'units')).flatMap(said),
  ];
}

/** Those that all have alike, and the names of the rest. */
export function sharedAttributes(all: readonly Attributes[]) {
  const attributes: Attributes = new Map();
  const dropped = new Set<string>();
  for (const name of new Set(all.flatMap((one) => [...one.keys()]))) {
    const value = all[0]?.get(name);
    const text = textOf(value);
    if (value && all.every((one) => one.has(name) && textOf(one.get(name)) === text)) attributes.set(name, value);
    else dropped.add(name);
  }
  return { attributes, dropped };
}

/** Null unless some chunk's times have to be converted. */
function timeConversion(versions: readonly ChunkVariable[]) {
  const all = versions.flatMap((variable) => timeUnitsOf(variable) ?? []);
  const [first] = all;
  const isSame = ({ step, origin }: TimeUnits) =>
    step === first?.step && origin?.nanoseconds === first.origin?.nanoseconds;
  return !first || all.every(isSame) ? null : commonTimeUnits(first, all);
}

/** Gives what a stored number is stored as in the result, or null if it is missing. */
type Recoding = (variable: ChunkVariable, type: NumberType) => (stored: number | bigint) => number | bigint | null;

function recoded(type: NumberType, fill: number | bigint, { warn }: Needs, recoding: Recoding) {
  const storedOf = (variable: ChunkVariable): Piece['stored'] => {
    const own = variable.type as NumberType;
    const convert = (from: Buffer, into: Buffer) => {
      const recode = recoding(variable, own);
      const stored = numbersIn(from, own);
      const doubtful = own in roomier && !variable.attributes.has('_FillValue') ? defaultFills[own] : null;
      if (doubtful !== null && Array.prototype.includes.call(stored, doubtful))
        warn(
          `holds ${doubtful}, which netCDF4 reads as missing and xarray as a number. It is taken as ${recode(doubtful) === null ? 'missing' : 'a number'}; give the variable a _FillValue to settle that`,
        );
      const values = type === 'i8' ? Array<number | bigint>(stored.length) : new Float64Array(stored.length);
      for (let i = 0; i < stored.length; i++) {
        const value = recode(stored[i] ?? 0) ?? fill;
        values[i] = type === 'i8' ? value : Number(value);
      }
      bytesFor(type, values).copy(into);
    };
    return { itemSize: sizeOf(own), convert };
  };
  return { type, itemSize: sizeOf(type), fill: bytesFor(type, [fill]), storedOf };
}

/** For chunks that store it in different ways. `attributes` is changed to suit. */
function converted(versions: readonly ChunkVariable[], attributes: Attributes, needs: Needs) {
  const { hasGaps, isCoordinate } = needs;
  const time = timeConversion(versions);
  const shiftOf = (variable: ChunkVariable) => {
    const units = timeUnitsOf(variable);
    return time && units ? time.shiftOf(units) : { times: 1n, plus: 0n };
  };
  const isPacked = versions.some((variable) => packingOf(variable).some((figure) => figure !== undefined));
  const mayBeMissing = hasGaps || versions.some((variable) => ofFills.some((key) => variable.attributes.has(key)));
  for (const key of [...ofPacking, ...ofFills, ...ofRanges]) attributes.delete(key);
  if (time) attributes.set('units', textAttribute(time.text));

  // Doubles cannot hold every large whole number, such as a count of nanoseconds.
  if (!isPacked && !(isCoordinate && hasGaps) && versions.every(({ type }) => /^(?:i\d|u[124])$/.test(type))) {
    const encoding = recoded('i8', defaultFills.i8, needs, (variable, type) => {
      const mask = masking(type, variable.attributes);
      const { times, plus } = shiftOf(variable);
      return (stored) => {
        const value = mask(stored);
        return value === null || value === notATime ? value : BigInt(value) * times + plus;
      };
    });
    if (mayBeMissing) attributes.set('_FillValue', { type: 'i8', bytes: encoding.fill });
    return encoding;
  }
  const fill = isPacked && !isCoordinate ? unpackedFill : Number.NaN;
  const type = !isPacked && !time && versions.every((variable) => variable.type === 'f4') ? 'f4' : 'f8';
  const encoding = recoded(type, fill, needs, (variable, own) => {
    const unpack = unpacking(own, variable);
    const { times, plus } = shiftOf(variable);
    return (stored) => {
      const value = unpack(stored) * Number(times) + Number(plus);
      // A real value must not read as missing. Packing has rounded it by far more than this.
      return Number.isNaN(value) ? null : value === fill ? fill * (1 + Number.EPSILON) : value;
    };
  });
  attributes.set('_FillValue', { type, bytes: encoding.fill });
  return encoding;
}

/** For chunks that all store it alike. Only a gap can call for a change, since every reader must see it as missing. */
function unconverted(type: NumberType, attributes: Attributes, needs: Needs) {
  const { hasGaps } = needs;
  const [declared] = fillsOf(type, attributes);
  const wider = hasGaps && declared === undefined ? roomier[type] : undefined;
  const encoding = wider
    ? recoded(wider, defaultFills[wider], needs, (variable, own) => masking(own, variable.attributes))
    : {
        type,
        itemSize: sizeOf(type),
        fill: bytesFor(type, [declared ?? defaultFills[type]]),
        storedOf: () => undefined,
      };
  if (wider) attributes.delete('_Unsigned');
  if (hasGaps && (wider || !attributes.has('_FillValue')))
    attributes.set('_FillValue', { type: encoding.type, bytes: encoding.fill });
  return encoding;
}

/** `versions` all have the same meaning. */
export function encodingOf(versions: readonly [ChunkVariable, ...ChunkVariable[]], needs: Needs): Encoding {
  const [first] = versions;
  const { attributes, dropped } = sharedAttributes(versions.map((variable) => variable.attributes));
  const { type } = first;
  if (!isNumber(type)) {
    const itemSize = type === 'string' ? 4 : needs.width;
    const storedOf = ({ letters }: ChunkVariable) =>
      type === 'string' || (letters?.length ?? 1) === itemSize ? undefined : padding(letters?.length ?? 1, itemSize);
    return { type, attributes, itemSize, fill: Buffer.of(0), storedOf, dropped: [...dropped] };
  }

  // What is left of these are other spellings of the same, or are converted below.
  for (const key of ['units', 'calendar']) {
    const value = versions.find((variable) => variable.attributes.has(key))?.attributes.get(key);
    if (dropped.delete(key) && value) attributes.set(key, value);
  }
  const isShifted = timeConversion(versions) !== null;
  const differs =
    versions.some((one) => one.type !== type) || [...ofPacking, ...ofFills].some((key) => dropped.has(key));
  // R reads a coordinate as it is stored, so only NaN is missing there.
  const needsNaN = needs.isCoordinate && needs.hasGaps;
  const encoding =
    differs || isShifted || needsNaN ? converted(versions, attributes, needs) : unconverted(type, attributes, needs);
  // xarray would turn a gap among booleans into true.
  if (needs.hasGaps && textOf(attributes.get('dtype')) === 'bool') attributes.delete('dtype');
  const note = isShifted
    ? `is given in ${textOf(attributes.get('units'))} throughout`
    : differs
      ? `is stored in different ways by the chunks, and so is converted to ${encoding.type}`
      : encoding.type === type
        ? undefined
        : `is converted to ${encoding.type}, to have a missing value for its gaps`;
  return {
    ...encoding,
    attributes,
    note,
    dropped: [...dropped].filter((key) => ![...ofPacking, ...ofFills].includes(key)),
  };
}
