// Stacks the strips, and saves them as a PNG.
import { savePng } from './colours.mjs';
import { inputs, loadNpy, startOf, whole } from './files.mjs';

const strips = inputs();
const pixels = new Uint8Array(3 * whole.width * whole.height);
for (const { path, y } of strips) {
  pixels.set(loadNpy(path, Uint8Array), 3 * whole.width * startOf(Number(y), whole.height, whole.rows));
}
savePng('mandelbrot.png', pixels, whole.width, whole.height);
console.log(`Stacked ${strips.length} strips. "chunkwatch collect mandelbrot" says where the picture is.`);
