/** A scale from dark blue through green to yellow. It grows steadily lighter, so it reads without colour vision. */
const stops = [
  [38, 24, 95],
  [44, 88, 150],
  [32, 146, 140],
  [116, 198, 92],
  [250, 228, 70],
] as const;

/** `share` is from 0 to 1. */
export function rampColour(share: number): number[] {
  const at = Math.min(1, Math.max(0, share)) * (stops.length - 1);
  const [from = stops[0], to = from] = stops.slice(Math.floor(at));
  return from.map((channel, i) => Math.round(channel + ((to[i] ?? 0) - channel) * (at % 1)));
}

export const rampGradient = `linear-gradient(to right, ${stops.map((stop) => `rgb(${stop.join()})`).join()})`;

export function rangeOf(values: Float32Array | Float64Array): { low: number; high: number } {
  const finite = Float64Array.from(values).filter(Number.isFinite);
  return {
    low: finite.reduce((a, b) => Math.min(a, b), Infinity),
    high: finite.reduce((a, b) => Math.max(a, b), -Infinity),
  };
}
