/** The two encodings of R's serialisation: big-endian binary, and text. */
import { aligned, Cursor, cutShort, Damaged, swapped } from '../bytes';
import { naInteger, naWord } from './value';

export interface Input {
  /** An upper bound on how many more items there are. */
  readonly left: number;
  int32(): number;
  integers(count: number): Int32Array;
  doubles(count: number): Float64Array;
  raw(count: number): Uint8Array;
  text(count: number): Buffer;
}

export class BinaryInput extends Cursor implements Input {
  private words(count: number, size: number): ArrayBuffer {
    const copy = aligned(this.take(count * size));
    swapped(Buffer.from(copy), size);
    return copy;
  }

  integers = (count: number) => new Int32Array(this.words(count, 4));
  doubles = (count: number) => new Float64Array(this.words(count, 8));
  raw = (count: number) => this.take(count);
  text = (count: number) => this.take(count);
}

const escapes: Record<string, string> = { n: '\n', t: '\t', v: '\v', b: '\b', r: '\r', f: '\f', a: '\x07' };

export class TextInput implements Input {
  private readonly lines: string[];
  private at = 1;

  constructor(bytes: Buffer) {
    this.lines = bytes.toString('latin1').split(/\r?\n/);
  }

  get left(): number {
    return this.lines.length - 1 - this.at;
  }

  private take(count: number): string[] {
    if (!(count >= 0 && count <= this.left)) throw cutShort();
    return this.lines.slice(this.at, (this.at += count));
  }

  int32 = () => this.integers(1)[0] ?? 0;
  integers = (count: number) => Int32Array.from(this.take(count), (line) => (line === 'NA' ? naInteger : Number(line)));
  raw = (count: number) => Uint8Array.from(this.take(count), (line) => Number.parseInt(line, 16));

  doubles(count: number): Float64Array {
    const lines = this.take(count);
    const values = Float64Array.from(lines, (line) => Number(line.replace('Inf', 'Infinity')));
    const words = new Int32Array(values.buffer);
    lines.forEach((line, i) => {
      if (line === 'NA') words.set([naWord, 0x7ff00000], 2 * i);
      else if (line !== 'NaN' && Number.isNaN(values[i])) throw new Damaged('holds a number that cannot be read');
    });
    return values;
  }

  text(): Buffer {
    const unescape = (_: string, code: string) =>
      /\d/.test(code) ? String.fromCharCode(Number.parseInt(code, 8)) : (escapes[code] ?? code);
    return Buffer.from(
      this.take(1)
        .join()
        .replace(/\\([0-7]{1,3}|.)/g, unescape),
      'latin1',
    );
  }
}
