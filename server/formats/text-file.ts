/** Reads a text file that the user names, or says why it cannot be read. */
import { readFileSync, statSync } from 'node:fs';
import { badInput, messageOf } from '../model/errors';
import { formatSize, mebibyte } from '../model/units';

export const maxFileBytes = 10 * mebibyte;

export function readText(file: string): string {
  let bytes: Buffer;
  try {
    const stats = statSync(file);
    if (!stats.isFile()) throw badInput('it is not a file');
    if (stats.size > maxFileBytes) throw badInput(`it is over the limit of ${formatSize(maxFileBytes)}`);
    bytes = readFileSync(file);
  } catch (error) {
    const missing = (error as NodeJS.ErrnoException).code === 'ENOENT';
    throw badInput(`${file} cannot be read: ${missing ? 'there is no such file' : messageOf(error)}.`);
  }
  return textOf(bytes, file);
}

export function textOf(bytes: Buffer, file: string): string {
  // How a zip file, such as .xlsx and .ods, and the older .xls begin.
  if (/^(?:504b0304|d0cf11e0)/.test(bytes.toString('hex', 0, 4)))
    throw badInput(`${file} is a workbook or an archive, and not text. Save it as CSV ("CSV UTF-8" in Excel).`);
  try {
    return new TextDecoder('utf-8', { fatal: true }).decode(bytes);
  } catch {
    throw badInput(`${file} is not UTF-8 text. Save it again with the encoding UTF-8.`);
  }
}
