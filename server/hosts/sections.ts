/** Cuts a stream at markers, which may straddle the pieces in which it arrives. */

export interface Section {
  until: string;
  /** Without it, the section is passed over. */
  take?: (data: Buffer) => void;
}

/** How many bytes at the end could be the start of the marker. */
function unsure(data: Buffer, marker: Buffer): number {
  for (let count = Math.min(data.length, marker.length - 1); count > 0; count--) {
    const from = data.length - count;
    if (data[from] === marker[0] && marker.compare(data, from, data.length, 0, count) === 0) return count;
  }
  return 0;
}

/** The function takes each piece, and gives whether the last section has ended. */
export function splitter(sections: readonly Section[]): (piece: Buffer) => boolean {
  const left = sections.map(({ until, take }) => ({ marker: Buffer.from(until), take }));
  let held: Buffer = Buffer.alloc(0);
  return (piece) => {
    let data = held.length > 0 ? Buffer.concat([held, piece]) : piece;
    for (let section; (section = left[0]); left.shift()) {
      const at = data.indexOf(section.marker);
      const end = at < 0 ? data.length - unsure(data, section.marker) : at;
      if (end > 0) section.take?.(data.subarray(0, end));
      held = data.subarray(end);
      if (at < 0) return false;
      data = data.subarray(at + section.marker.length);
    }
    return true;
  };
}
