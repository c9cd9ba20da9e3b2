/** The CRC of POSIX `cksum`, which every cluster has, and which is twenty times faster there than a SHA. */

// Eight tables let the loop take eight bytes a turn.
const table = new Int32Array(8 * 256);
for (let byte = 0; byte < 256; byte++) {
  let crc = byte << 24;
  for (let bit = 1; bit <= 64; bit++) {
    crc = crc < 0 ? (crc << 1) ^ 0x04c11db7 : crc << 1;
    if (bit % 8 === 0) table[(bit / 8 - 1) * 256 + byte] = crc;
  }
}

const at = (slice: number, byte: number) => table[slice * 256 + (byte & 255)] ?? 0;
const addByte = (crc: number, byte: number) => (crc << 8) ^ at(0, (crc >>> 24) ^ byte);

export class Cksum {
  private crc = 0;
  private length = 0;

  update(bytes: Uint8Array): this {
    const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
    let { crc } = this;
    let i = 0;
    for (; i + 8 <= bytes.length; i += 8) {
      const high = crc ^ view.getInt32(i);
      const low = view.getInt32(i + 4);
      crc = at(7, high >>> 24) ^ at(6, high >>> 16) ^ at(5, high >>> 8) ^ at(4, high);
      crc ^= at(3, low >>> 24) ^ at(2, low >>> 16) ^ at(1, low >>> 8) ^ at(0, low);
    }
    for (; i < bytes.length; i++) crc = addByte(crc, view.getUint8(i));
    this.crc = crc;
    this.length += bytes.length;
    return this;
  }

  digest(): number {
    let { crc } = this;
    for (let rest = this.length; rest > 0; rest = Math.floor(rest / 256)) crc = addByte(crc, rest % 256);
    return ~crc >>> 0;
  }
}
