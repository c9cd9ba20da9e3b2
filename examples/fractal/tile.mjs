// One tile of the Mandelbrot set: for each pixel, the logarithm of the steps that it takes to escape, or 0 if it never does.
import { execFileSync } from 'node:child_process';
import { appendFileSync } from 'node:fs';
import { colourOf, savePng } from './colours.mjs';
import { saveNpy } from './files.mjs';

const { env } = process;
const [left, right, top, bottom] = ['X_START', 'X_END', 'Y_START', 'Y_END'].map((name) => Number(env[`CHUNK_${name}`]));
const [width, height] = [right - left + 1, bottom - top + 1];
const maxSteps = 400;
// Tiles far from the set escape in a few steps. They take more samples per pixel, up to about this much work.
const stepsPerTile = 1.5e8;

// `phase` is a bash function, which any bash started by the command inherits.
const phase = (name) => execFileSync('bash', ['-c', 'phase "$0"', name]);

let stepsTaken = 0;

function escape(column, row) {
  const [re, im] = [-2.2 + column / 400, -1.2 + row / 400];
  let [x, y, steps] = [0, 0, 0];
  while (steps < maxSteps && x * x + y * y <= 256) {
    const next = x * x - y * y + re;
    y = 2 * x * y + im;
    x = next;
    steps++;
  }
  // The logarithms cost about as much as 20 steps.
  stepsTaken += steps + 20;
  // How far the last step overshot gives a fraction, so that the colours have no bands.
  return steps === maxSteps ? 0 : Math.log(steps + 3 - Math.log2(Math.log(x * x + y * y)));
}

/** Each pass adds a row of samples to every pixel. `onPass` is told how far that moved the pixels, on average. */
function render(samples, onPass) {
  const pixels = new Float32Array(width * height);
  for (let pass = 0; pass < samples; pass++) {
    let moved = 0;
    for (let i = 0; i < pixels.length; i++) {
      const [column, row] = [left - 1 + (i % width), top - 1 + Math.floor(i / width)];
      let sum = 0;
      for (let k = 0; k < samples; k++) sum += escape(column + k / samples, row + pass / samples);
      const change = (sum / samples - pixels[i]) / (pass + 1);
      pixels[i] += change;
      moved += Math.abs(change);
    }
    if (pass > 0) onPass(moved / pixels.length);
  }
  return pixels;
}

/** The deliberate faults: two tiles crash once, and one needs more memory than the run file asks for. */
async function misbehave() {
  const [tile, isFirstTry] = [`${env.CHUNK_X},${env.CHUNK_Y}`, env.CHUNK_ATTEMPT === '1'];
  if (['4,2', '7,6'].includes(tile) && isFirstTry) throw new Error('the palette was busy (a deliberate fault)');
  if (tile === '10,2') {
    console.log('Filling a 250 MB cache (a deliberate fault)');
    const cache = Buffer.alloc(250 * 1024 ** 2, 1);
    // Long enough for any scheduler to notice.
    if (isFirstTry) await new Promise((resolve) => setTimeout(resolve, 10_000, cache));
  }
}

console.log(`Tile x ${left}-${right}, y ${top}-${bottom}, attempt ${env.CHUNK_ATTEMPT}`);

phase('survey');
render(1);
const samples = Math.max(6, Math.round(Math.sqrt(stepsPerTile / stepsTaken)));

phase('render');
console.log(`Rendering with ${samples} x ${samples} samples per pixel`);
await misbehave();
// A name that is given again makes a curve.
const pixels = render(samples, (change) => appendFileSync(env.CHUNK_METRICS, `metric change ${change}\n`));

phase('save');
saveNpy('tile.npy', pixels, [height, width]);
savePng('tile.png', Uint8Array.from([...pixels].flatMap(colourOf)), width, height);
console.log(`Saved ${height} x ${width} values`);
