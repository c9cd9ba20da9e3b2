// Sets the tiles of one row side by side, and colours them.
import { colourOf } from './colours.mjs';
import { inputs, loadNpy, saveNpy, startOf, whole } from './files.mjs';

const height = process.env.CHUNK_Y_END - process.env.CHUNK_Y_START + 1;
// The tiles' pictures are among the inputs too.
const tiles = inputs().filter(({ output }) => output === 'escape');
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
