// One tile of the Mandelbrot set, saved as a NumPy array of escape times.
import { execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';

const { env } = process;
const [left, right, top, bottom] = ['X_START', 'X_END', 'Y_START', 'Y_END'].map((name) => Number(env[`CHUNK_${name}`]));
const [width, height] = [right - left + 1, bottom - top + 1];
const maxSteps = 400;
// Tiles far from the set escape in a few steps. They take more samples per pixel, up to about this much work.
const stepsPerTile = 1.2e8;

// `phase` is a bash function, which any bash started by the command inherits.
const phase = (name) => execFileSync('bash', ['-c', 'phase "$0"', name]);

function escapeTime(column, row) {
  const [re, im] = [-2.2 + column / 400, -1.2 + row / 400];
  let [x, y, steps] = [0, 0, 0];
  while (steps < maxSteps && x * x + y * y <= 256) {
    const next = x * x - y * y + re;
    y = 2 * x * y + im;
    x = next;
    steps++;
  }
  return steps;
}

function render(samples) {
  const pixels = new Float32Array(width * height);
  for (let i = 0; i < pixels.length; i++) {
    const [column, row] = [left - 1 + (i % width), top - 1 + Math.floor(i / width)];
    let sum = 0;
    for (let k = 0; k < samples * samples; k++) {
      sum += escapeTime(column + (k % samples) / samples, row + Math.floor(k / samples) / samples);
    }
    pixels[i] = sum / samples ** 2;
  }
  return pixels;
}

/** The deliberate faults: three tiles throw, and two take more memory than the run file asks for. */
async function failOnFirstAttempt() {
  const tile = `${env.CHUNK_X},${env.CHUNK_Y}`;
  if (env.CHUNK_ATTEMPT !== '1') return;
  if (['4,2', '13,3', '7,8'].includes(tile))
    throw new Error('the palette was busy (a deliberate fault: resume this chunk)');
  if (['10,4', '10,5'].includes(tile)) {
    console.log('Filling a 300 MB cache (a deliberate fault: resume this chunk)');
    const cache = Buffer.alloc(300 * 1024 ** 2, 1);
    await new Promise((resolve) => setTimeout(resolve, 10_000, cache));
  }
}

function saveNpy(path, pixels) {
  const header = `${`{'descr': '<f4', 'fortran_order': False, 'shape': (${height}, ${width}), }`.padEnd(117)}\n`;
  const start = Buffer.from(`\x93NUMPY\x01\x00${String.fromCharCode(header.length)}\x00${header}`, 'latin1');
  writeFileSync(path, Buffer.concat([start, Buffer.from(pixels.buffer)]));
}

console.log(`Tile x ${left}-${right}, y ${top}-${bottom}, attempt ${env.CHUNK_ATTEMPT}`);

phase('survey');
const steps = render(3).reduce((sum, pixel) => sum + pixel + 10, 0);
const samples = Math.max(6, Math.round(Math.sqrt(stepsPerTile / steps)));
console.log(`A pixel takes ${Math.round(steps / (width * height)) - 10} steps on average`);

phase('render');
console.log(`Rendering with ${samples} x ${samples} samples per pixel`);
await failOnFirstAttempt();
const pixels = render(samples);

phase('save');
saveNpy(join(env.CHUNK_OUT, 'tile.npy'), pixels);
console.log(`Saved ${height} x ${width} values`);
