/** The compact forms that ordinary code such as `1:n`, `sort` and `as.character` leaves in a file. */
import { Damaged, Unsupported } from '../bytes';
import { formatDouble, naInteger, naWord, type RValue } from './value';

function deferredStrings(numbers: RValue | undefined): RValue {
  if (numbers?.type === 'integer')
    return { type: 'character', values: Array.from(numbers.values, (one) => (one === naInteger ? null : String(one))) };
  if (numbers?.type !== 'double') throw new Damaged('holds text that cannot be expanded');
  const words = new Int32Array(numbers.values.buffer);
  const isNa = (number: number, i: number) => Number.isNaN(number) && words[2 * i] === naWord;
  return {
    type: 'character',
    values: Array.from(numbers.values, (number, i) => (isNa(number, i) ? null : formatDouble(number))),
  };
}

/** `spend` is told of every element that is made, since the file's size does not bound them. */
export function expand(kind: string, state: RValue, spend: (elements: number) => void): RValue {
  const inner = state.type === 'pairlist' || state.type === 'list' ? state.values[0] : undefined;
  if (kind.startsWith('wrap_') && inner) return { ...inner };
  if (kind === 'deferred_string') {
    spend(inner && 'values' in inner ? 8 * inner.values.length : 0);
    return deferredStrings(inner);
  }
  if (!/^compact_(?:int|real)seq$/.test(kind) || state.type !== 'double') {
    throw new Unsupported(`holds an object of the kind "${kind.slice(0, 40)}", which only its R package can read`);
  }
  const [length = 0, first = 0, step = 0] = state.values;
  spend(length);
  const values = new (kind === 'compact_intseq' ? Int32Array : Float64Array)(length);
  for (let i = 0; i < length; i++) values[i] = first + i * step;
  return values instanceof Int32Array ? { type: 'integer', values } : { type: 'double', values };
}
