/** R's objects. Numbers keep their bits, which is all that tells NA from NaN. */

interface Kinds {
  logical: { values: Int32Array };
  integer: { values: Int32Array };
  double: { values: Float64Array };
  /** Real and imaginary parts, in turn. */
  complex: { values: Float64Array };
  raw: { values: Uint8Array };
  character: { values: (string | null)[] };
  list: { values: RValue[] };
  expression: { values: RValue[] };
  pairlist: { values: RValue[]; tags: (string | null)[] };
  symbol: { name: string };
  environment: { bindings: Map<string, RValue> };
  /** Anything else is stepped over; `name` is R's `typeof`. */
  other: { name: string };
}

interface Attributed {
  attributes?: Map<string, RValue>;
}

export type RKind<Type extends keyof Kinds> = { [One in Type]: Kinds[One] & Attributed & { type: One } }[Type];
export type RValue = RKind<keyof Kinds>;

export const rNull: RValue = Object.freeze({ type: 'other', name: 'NULL' });
export const naInteger = -(2 ** 31);
/** The low word of a double that is NA. */
export const naWord = 1954;

export const vectorTypes = {
  logical: 10,
  integer: 13,
  double: 14,
  complex: 15,
  character: 16,
  list: 19,
  expression: 20,
  raw: 24,
} as const;
export const itemSizes = { logical: 4, integer: 4, double: 8, complex: 16, raw: 1 } as const;
export type FixedType = keyof typeof itemSizes;

export const isFixed = (value: RValue): value is RKind<FixedType> => value.type in itemSizes;

export const rStrings = (values: (string | null)[]): RValue => ({ type: 'character', values });

export const withNames = (value: RValue, names: (string | null)[]): RValue => ({
  ...value,
  attributes: new Map([...(value.attributes ?? []), ['names', rStrings(names)]]),
});

export const rList = (entries: Record<string, RValue>) =>
  withNames({ type: 'list', values: Object.values(entries) }, Object.keys(entries));

/** Null for anything that is no vector of numbers. NA and NaN are both null. */
export function numbersOf(value: RValue | undefined): (number | null)[] | null {
  if (value?.type === 'double') return Array.from(value.values, (number) => (Number.isNaN(number) ? null : number));
  if (value?.type !== 'integer' && value?.type !== 'logical') return null;
  return Array.from(value.values, (number) => (number === naInteger ? null : number));
}

export const stringsOf = (value: RValue | undefined) => (value?.type === 'character' ? value.values : null);

export const namesOf = (value: RValue | undefined) => stringsOf(value?.attributes?.get('names'));

/** An element of a list, or a binding of an environment. */
export function memberOf(value: RValue | undefined, name: string): RValue | undefined {
  if (value?.type === 'environment') return value.bindings.get(name);
  return value?.type === 'list' ? value.values[namesOf(value)?.indexOf(name) ?? -1] : undefined;
}

/** As `as.character` writes it: 15 digits, in the shorter of the two notations. */
export function formatDouble(number: number): string {
  if (!Number.isFinite(number)) return Number.isNaN(number) ? 'NaN' : number > 0 ? 'Inf' : '-Inf';
  const [mantissa = '', exponent = ''] = Number(number.toPrecision(15)).toExponential().split('e');
  const scientific = `${mantissa}e${exponent[0]}${exponent.slice(1).padStart(2, '0')}`;
  const decimals = Math.max(0, mantissa.replace(/\D/g, '').length - 1 - Number(exponent));
  const fixed = decimals <= 100 && Math.abs(number) < 1e21 ? number.toFixed(decimals) : scientific;
  return fixed.length <= scientific.length ? fixed : scientific;
}
