/** A number as its reader prints it. A float32 has only the digits that tell it from its neighbours: 0.1, not 0.10000000149. */
export function exactly(value: number, isSingle: boolean): string {
  // Beyond this, a 64-bit integer has lost its last digits on the way here.
  if (Math.abs(value) > Number.MAX_SAFE_INTEGER && Number.isFinite(value))
    return Number(value.toPrecision(isSingle ? 7 : 15)).toExponential();
  for (let digits = 1; isSingle && !Number.isInteger(value) && digits < 10; digits++) {
    const short = Number(value.toPrecision(digits));
    if (Math.fround(short) === value) return String(short);
  }
  return String(value);
}
