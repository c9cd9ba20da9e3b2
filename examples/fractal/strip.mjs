// Sets the tiles of one row side by side, and colours them.
import { inputs, loadNpy, saveNpy, startOf, whole } from './files.mjs';

const height = process.env.CHUNK_Y_END - process.env.CHUNK_Y_START + 1;
// A tile's value, and its red, green and blue.
const palette = [
  [0, 0, 0, 0],
  [1, 4, 8, 48],
  [2, 20, 70, 170],
  [2.8, 130, 205, 245],
  [3.4, 255, 250, 230],
  [4.2, 255, 165, 20],
  [6.1, 120, 20, 10],
];

function colourOf(value) {
  const above = palette.findIndex(([limit]) => limit > value);
  const [[from, ...low], [to, ...high]] = [palette[above - 1], palette[above]];
  return low.map((channel, i) => channel + ((high[i] - channel) * (value - from)) / (to - from));
}

const tiles = inputs();
const strip = new Uint8Array(height * whole.width * 3);
for (const { path, x } of tiles) {
  const values = loadNpy(path, Float32Array);
  const [left, width] = [startOf(Number(x), whole.width, whole.columns), values.length / height];
  values.forEach((value, i) =>
    strip.set(colourOf(value), 3 * (Math.floor(i / width) * whole.width + left + (i % width))),
  );
}
saveNpy('strip.npy', strip, [height, whole.width, 3]);
console.log(`Coloured ${tiles.length} tiles`);
