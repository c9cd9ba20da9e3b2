/** A set of a run's chunks, at one bit each. */
export class ChunkSet {
  size = 0;
  private readonly words: Uint32Array;

  constructor(total: number) {
    this.words = new Uint32Array((total >> 5) + 1);
  }

  has(chunk: number): boolean {
    return (((this.words[chunk >> 5] ?? 0) >>> chunk) & 1) === 1;
  }

  set(chunk: number, belongs: boolean): void {
    if (this.has(chunk) === belongs) return;
    this.words[chunk >> 5] = (this.words[chunk >> 5] ?? 0) ^ (1 << chunk);
    this.size += belongs ? 1 : -1;
  }

  /** In ascending order. */
  *[Symbol.iterator](): Generator<number> {
    for (let word = 0, left = this.size; left > 0 && word < this.words.length; word++) {
      for (let bits = this.words[word] ?? 0; bits !== 0; bits &= bits - 1, left--)
        yield 32 * word + 31 - Math.clz32(bits & -bits);
    }
  }
}
