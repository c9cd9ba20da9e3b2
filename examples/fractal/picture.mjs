// Stacks the strips, and saves them as a PNG.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { crc32, deflateSync } from 'node:zlib';
import { inputs, loadNpy, startOf, whole } from './files.mjs';

const strips = inputs();
// In a PNG, each line of pixels follows a byte that names its filter, and 0 is none.
const lineBytes = 3 * whole.width;
const lines = Buffer.alloc(whole.height * (1 + lineBytes));
for (const { path, y } of strips) {
  const [strip, top] = [loadNpy(path, Uint8Array), startOf(Number(y), whole.height, whole.rows)];
  for (let line = 0; line < strip.length / lineBytes; line++) {
    lines.set(strip.subarray(line * lineBytes, (line + 1) * lineBytes), (top + line) * (1 + lineBytes) + 1);
  }
}

const uint32 = (number) => Buffer.from([24, 16, 8, 0].map((shift) => number >>> shift));

function section(type, ...parts) {
  const body = Buffer.concat([Buffer.from(type), ...parts]);
  return Buffer.concat([uint32(body.length - type.length), body, uint32(crc32(body))]);
}

const png = Buffer.concat([
  Buffer.from('\x89PNG\r\n\x1a\n', 'latin1'),
  // 8 bits each of red, green and blue.
  section('IHDR', uint32(whole.width), uint32(whole.height), Buffer.from([8, 2, 0, 0, 0])),
  section('IDAT', deflateSync(lines)),
  section('IEND'),
]);
writeFileSync(join(process.env.CHUNK_OUT, 'mandelbrot.png'), png);
console.log(`Stacked ${strips.length} strips. "chunkwatch collect mandelbrot" says where the picture is.`);
