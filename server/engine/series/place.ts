/** Taking up a growing text file where it was left. */
import type { Piece } from '../../hosts/growing-files';
import { mebibyte } from '../../model/units';
import type { FilePlace } from '../../store/series';

export const fileStart: FilePlace = { offset: 0, size: 0, overlap: '' };

const overlapBytes = 160;
export const pieceBytes = mebibyte;

/** With the overlap, which shows whether the file still goes on from there. */
export function nextPiece(path: string, { offset, overlap }: FilePlace, size: number): Piece {
  const isLong = size - offset > pieceBytes;
  return { path, from: offset - overlap.length, ...(isLong && { bytes: overlap.length + pieceBytes }) };
}

export type Writer = 'running' | 'finished' | 'stopped';

export interface Taken {
  place: FilePlace;
  /** The end of what was taken before. */
  before: string;
  text: string;
}

/**
 * The whole lines of a piece, or null if the file has been written anew. A progress bar's lines end in a carriage return.
 * A last line needs no end if its writer has `finished`; one that was `stopped` may have written half a number.
 */
export function take(place: FilePlace, piece: Piece, bytes: Buffer, writer: Writer): Taken | null {
  const known = place.overlap.length;
  if (bytes.toString('latin1', 0, known) !== place.overlap) return null;
  // What passed for the last line was only the part of it that had arrived.
  if (place.isFinal && /[^\r\n]$/.test(place.overlap) && bytes.length > known) return null;
  const linesEnd = Math.max(known, bytes.lastIndexOf('\n') + 1, bytes.lastIndexOf('\r') + 1);
  const isLast = piece.bytes === undefined;
  // A megabyte without a line's end would otherwise be read for ever.
  const end = (isLast ? writer === 'finished' : linesEnd === known) ? bytes.length : linesEnd;
  return {
    before: bytes.toString('utf8', 0, known),
    text: bytes.toString('utf8', known, end),
    place: {
      offset: piece.from + end,
      size: piece.from + bytes.length,
      overlap: bytes.toString('latin1', Math.max(0, end - overlapBytes), end),
      ...(isLast && writer !== 'running' && { isFinal: true }),
    },
  };
}
