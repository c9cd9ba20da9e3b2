/** What a variable's attributes say of its stored numbers. */
import { aligned, bytesOf } from '../bytes';
import { type Attribute, type FixedType, type VariableHead, views } from './model';

export type NumberType = Exclude<FixedType, 'S1'>;

export const isNumber = (type: VariableHead['type']): type is NumberType => type !== 'S1' && type !== 'string';

/** What NetCDF's library leaves where nothing was written. */
export const defaultFills = {
  i1: -127,
  u1: 255,
  i2: -32_767,
  u2: 65_535,
  i4: -2_147_483_647,
  u4: 4_294_967_295,
  i8: -9_223_372_036_854_775_806n,
  u8: 18_446_744_073_709_551_614n,
  f4: 15 * 2 ** 119,
  f8: 15 * 2 ** 119,
} as const;

/** NumPy's "not a time", which xarray stores with no attribute to say so. */
export const notATime = -(2n ** 63n);

export function numbersIn(bytes: Buffer, type: NumberType): ArrayLike<number | bigint> {
  return new views[type](aligned(bytes));
}

function figuresOf(attribute: Attribute | undefined): (number | bigint)[] {
  return attribute && attribute.type !== 'string' && isNumber(attribute.type)
    ? Array.from(numbersIn(attribute.bytes, attribute.type))
    : [];
}

export function textOf(attribute: Attribute | undefined): string {
  if (attribute?.type === 'string') return attribute.values.join();
  // Some writers count the NUL that ends a string in C.
  return attribute?.type === 'S1' ? attribute.bytes.toString().replace(/\0+$/, '') : figuresOf(attribute).join();
}

export const textAttribute = (text: string): Attribute => ({ type: 'S1', bytes: Buffer.from(text) });

/** Fractions are cut off for a type of whole numbers. */
export function bytesFor(type: NumberType, values: ArrayLike<number | bigint>): Buffer {
  if (type === 'i8' || type === 'u8') return bytesOf(new views[type](Array.from(values, BigInt)));
  const numbers = new views[type](values.length);
  for (let i = 0; i < values.length; i++) numbers[i] = Number(values[i]);
  return bytesOf(numbers);
}

/** The values that mean "missing" and that its type can hold. `missing_value` is first, since R looks no further. */
export function fillsOf(type: NumberType, attributes: VariableHead['attributes']): (number | bigint)[] {
  const declared = ['missing_value', '_FillValue'].flatMap((name) => figuresOf(attributes.get(name)));
  const isFloat = type.startsWith('f');
  return declared.flatMap((value) => {
    if (!isFloat && !Number.isInteger(Number(value))) return [];
    const [stored = 0] = Array.from(numbersIn(bytesFor(type, [value]), type));
    return isFloat || BigInt(stored) === BigInt(value) ? stored : [];
  });
}

export const packingOf = ({ attributes }: VariableHead) =>
  ['scale_factor', 'add_offset']
    .map((name) => figuresOf(attributes.get(name))[0])
    .map((one) => (one === undefined ? one : Number(one)));

/** Gives a stored number with its sign put right, or null if it is missing. It is still packed. */
export function masking(type: NumberType, attributes: VariableHead['attributes']) {
  const fills = fillsOf(type, attributes);
  const isUnsigned = /^i[124]/.test(type) && textOf(attributes.get('_Unsigned')).toLowerCase() === 'true';
  // In a byte or an unsigned short, the default is too likely to be a real value, such as a saturated pixel's.
  const hasDefault = Number(type[1]) > 2 || (type === 'i2' && !isUnsigned);
  if (!attributes.has('_FillValue') && hasDefault) fills.push(defaultFills[type]);
  const wrap = isUnsigned ? 2 ** (8 * Number(type[1])) : 0;
  return (value: number | bigint): number | bigint | null => {
    if (fills.includes(value)) return null;
    return typeof value === 'number' && value < 0 ? value + wrap : value;
  };
}

/** Gives a stored number's real value; NaN for what is missing. */
export function unpacking(type: NumberType, variable: VariableHead): (value: number | bigint) => number {
  const [scale = 1, offset = 0] = packingOf(variable);
  const mask = masking(type, variable.attributes);
  return (stored) => {
    const value = mask(stored);
    return value === null || value === notATime ? Number.NaN : Number(value) * scale + offset;
  };
}
