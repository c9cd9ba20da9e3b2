/** The axis `{from: 1994, to: 2013, step: 2}`. */
import { maxChunks } from '../model/run/axes';
import type { Field } from './yaml-field';

const example = '{from: 1994, to: 2013} or {from: 0.5, to: 2, step: 0.25}';

const readNumber = (field: Field) => field.matching(/^-?\d{1,15}(?:\.\d{1,15})?$/, 'is not a plain number', example);
const decimalsOf = (text: string) => text.split('.')[1]?.length ?? 0;

/** Counted in whole units of the last decimal, so that 0.1 and 0.2 make 0.3. Leading zeros are kept, as in 01 to 12. */
export function numbersBetween(from: Field, to: Field, step: Field | undefined): string[] {
  const typed = [readNumber(from), readNumber(to), step ? readNumber(step) : '1'] as const;
  const scale = Math.max(...typed.map(decimalsOf));
  const units = (text: string) => BigInt(text.replace('.', '')) * 10n ** BigInt(scale - decimalsOf(text));
  const first = units(typed[0]);
  const last = units(typed[1]);
  const stride = units(typed[2]);
  if (stride === 0n || (last - first) * stride < 0n)
    (step ?? to).fail(`steps of ${typed[2]} do not lead from ${typed[0]} to ${typed[1]}. Example: ${example}`);
  const count = (last - first) / stride + 1n;
  if (count > maxChunks)
    to.fail(`this makes ${count.toLocaleString('en')} values, and the limit is ${maxChunks.toLocaleString('en')}.`);

  const decimals = Math.max(decimalsOf(typed[0]), decimalsOf(typed[2]));
  const width = Math.max(...typed.slice(0, 2).map((text) => /^-?(0\d+)/.exec(text)?.[1]?.length ?? 1));
  return Array.from({ length: Number(count) }, (_, i) => {
    const value = (first + BigInt(i) * stride) / 10n ** BigInt(scale - decimals);
    const digits = String(value < 0n ? -value : value).padStart(width + decimals, '0');
    const point = digits.length - decimals;
    return `${value < 0n ? '-' : ''}${digits.slice(0, point)}${decimals > 0 ? '.' : ''}${digits.slice(point)}`;
  });
}
