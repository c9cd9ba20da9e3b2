/** R's objects: arrays are joined, data frames are stacked, and all else stays a file for each chunk. */
import { keepApart } from '../../formats/bytes';
import { keepAlike } from '../findings';
import { type Prepared, readEach, type MergeContext } from '../format';
import { joinArrays } from './arrays';
import { type RdsArray, type RdsFrame, RdsUnpacker } from './chunk';
import { stackFrames } from './frames';

const kinds = { array: 'an array', frame: 'a data frame', other: 'a list or another object', nothing: 'NULL' };

export async function rds(context: MergeContext): Promise<Prepared> {
  const { storage, findings } = context;
  const unpacker = new RdsUnpacker(storage);
  const chunks = await readEach(context, (path) => unpacker.unpack(path), 64);
  const nothing = [...chunks].flatMap(([chunk, { kind }]) => (kind === 'nothing' ? chunk : []));
  for (const chunk of nothing) chunks.delete(chunk);
  if ([...chunks.values()].every(({ kind }) => kind === 'other'))
    return { joined: null, keepsFiles: chunks.size + nothing.length > 0 };

  const kind = keepAlike(
    chunks,
    findings,
    (chunk) => [kinds[chunk.kind]],
    `Save one kind of object, ${keepApart}`,
  )?.kind;
  if (kind === 'array')
    return { joined: joinArrays(chunks as Map<number, RdsArray>, nothing, unpacker, context), keepsFiles: false };
  const joined = kind === 'frame' ? stackFrames(chunks as Map<number, RdsFrame>, nothing, unpacker, context) : null;
  return { joined, keepsFiles: true };
}
