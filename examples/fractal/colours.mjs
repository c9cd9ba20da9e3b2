// Turns the tiles' values into colours, and colours into a PNG file.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { crc32, deflateSync } from 'node:zlib';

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

export function colourOf(value) {
  const above = palette.findIndex(([limit]) => limit > value);
  const [[from, ...low], [to, ...high]] = [palette[above - 1], palette[above]];
  return low.map((channel, i) => channel + ((high[i] - channel) * (value - from)) / (to - from));
}

const uint32 = (number) => Buffer.from([24, 16, 8, 0].map((shift) => number >>> shift));

function section(type, ...parts) {
  const body = Buffer.concat([Buffer.from(type), ...parts]);
  return Buffer.concat([uint32(body.length - type.length), body, uint32(crc32(body))]);
}

/** `pixels` has three bytes for each: red, green and blue. */
export function savePng(name, pixels, width, height) {
  // Each line of pixels follows a byte that names its filter, and 0 is none.
  const lineBytes = 3 * width;
  const lines = Buffer.alloc(height * (1 + lineBytes));
  for (let line = 0; line < height; line++) {
    lines.set(pixels.subarray(line * lineBytes, (line + 1) * lineBytes), line * (1 + lineBytes) + 1);
  }
  const png = Buffer.concat([
    Buffer.from('\x89PNG\r\n\x1a\n', 'latin1'),
    // 8 bits each of red, green and blue.
    section('IHDR', uint32(width), uint32(height), Buffer.from([8, 2, 0, 0, 0])),
    section('IDAT', deflateSync(lines)),
    section('IEND'),
  ]);
  writeFileSync(join(process.env.CHUNK_OUT, name), png);
}
