// What the steps share: the picture's size, a chunk's inputs, and NumPy's file format.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

// As the axes of run.yaml have them.
export const whole = { width: 1280, height: 960, columns: 12, rows: 8 };

/** Where a part begins, from 0. The first parts take what is left over. */
export const startOf = (part, size, parts) => (part - 1) * Math.floor(size / parts) + Math.min(part - 1, size % parts);

/** The rows of $CHUNK_INPUTS: the files that this chunk waited for, each with its place. Skipped chunks have none. */
export function inputs() {
  const lines = readFileSync(process.env.CHUNK_INPUTS, 'utf8').split('\n').filter(Boolean);
  const [names, ...rows] = lines.map((line) => line.split('\t'));
  return rows.map((cells) => Object.fromEntries(names.map((name, i) => [name, cells[i]])));
}

const headerBytes = 128;

export function saveNpy(name, values, shape) {
  const type = values instanceof Float32Array ? '<f4' : '|u1';
  const header = `${`{'descr': '${type}', 'fortran_order': False, 'shape': (${shape.join(', ')}), }`.padEnd(117)}\n`;
  const start = Buffer.from(`\x93NUMPY\x01\x00${String.fromCharCode(header.length)}\x00${header}`, 'latin1');
  writeFileSync(join(process.env.CHUNK_OUT, name), Buffer.concat([start, Buffer.from(values.buffer)]));
}

/** The values in a file of `saveNpy`. */
export const loadNpy = (path, Type) => new Type(new Uint8Array(readFileSync(path).subarray(headerBytes)).buffer);
