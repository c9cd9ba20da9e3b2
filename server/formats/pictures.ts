/** Whether a file is a whole PNG, JPEG or SVG that a browser can bear. A browser draws half a file without a word. */
import { crc32 } from 'node:zlib';
import type { PictureContent } from '../model/run/contents';
import { formatSize, mebibyte } from '../model/units';
import { Cursor, cutShort, Damaged, WrongFormat } from './bytes';

export const maxPictureBytes = 16 * mebibyte;
// An SVG is drawn shape by shape, while the page waits.
const maxSvgBytes = 4 * mebibyte;
// A small file can unpack to gigabytes.
const maxPixels = 64e6;

export class TooLarge extends Damaged {}

export const overLimit = (bytes: number, limit: number, what = 'a picture') =>
  new TooLarge(`has ${formatSize(bytes)}, and ${what} is shown up to ${formatSize(limit)}`);

function checkPixels(width: number, height: number): void {
  if (width * height > maxPixels)
    throw new TooLarge(`has ${width} × ${height} pixels, and a picture is shown up to ${maxPixels / 1e6} million`);
}

function checkPng(file: Cursor): void {
  for (let name = ''; name !== 'IEND'; ) {
    const block = file.take(4 + file.take(4).readUInt32BE());
    if (crc32(block) !== file.take(4).readUInt32BE()) throw new Damaged('is damaged: a checksum in it is wrong');
    name = block.toString('latin1', 0, 4);
    if (name === 'IHDR' && block.length >= 12) checkPixels(block.readUInt32BE(4), block.readUInt32BE(8));
  }
}

const startOfScan = 0xda;
const endOfImage = Buffer.from([0xff, 0xd9]);
const startsFrame = (marker: number) => marker >> 4 === 0xc && ![0xc4, 0xc8, 0xcc].includes(marker);

function checkJpeg(file: Cursor): void {
  for (let marker = 0; marker !== startOfScan; ) {
    // Any number of 0xff may come before a marker.
    do marker = file.take(1).readUInt8();
    while (marker === 0xff);
    const segment = file.take(file.take(2).readUInt16BE() - 2);
    if (startsFrame(marker) && segment.length >= 5) checkPixels(segment.readUInt16BE(3), segment.readUInt16BE(1));
  }
  if (!file.bytes.includes(endOfImage, file.at)) throw cutShort();
}

/** The first element's name, after any declaration, comment and doctype. */
const rootOf = (text: string) => /<([A-Za-z][\w:]*)/.exec(text.replace(/<!--.*?(?:-->|$)/gs, ''))?.[1];

/** Throws `Damaged`. Programs often write one of these formats under another's name, so the content decides. */
export function pictureType(bytes: Buffer): PictureContent['type'] {
  const start = bytes.toString('latin1', 0, 16_384);
  if (start.startsWith('\x89PNG\r\n\x1a\n')) {
    checkPng(new Cursor(bytes, 8));
    return 'image/png';
  }
  if (start.startsWith('\xff\xd8\xff')) {
    checkJpeg(new Cursor(bytes, 2));
    return 'image/jpeg';
  }
  if (bytes.length === 0) throw new Damaged('is empty');
  if (!/^(?:\w+:)?svg$/.test(rootOf(start) ?? '')) throw new WrongFormat('is not a PNG, JPEG or SVG');
  if (bytes.length > maxSvgBytes) throw overLimit(bytes.length, maxSvgBytes, 'an SVG');
  return 'image/svg+xml';
}
