/** What a done chunk's output holds: a picture, or the start of a text. It is never an earlier attempt's. */
import { isUtf8 } from 'node:buffer';
import { createReadStream } from 'node:fs';
import { stat } from 'node:fs/promises';
import { buffer } from 'node:stream/consumers';
import { Damaged } from '../../formats/bytes';
import { Cksum } from '../../formats/cksum';
import { indentJson } from '../../formats/indent-json';
import { maxPictureBytes, overLimit, pictureType, TooLarge } from '../../formats/pictures';
import { asText } from '../../hosts/read-part';
import { type FileStart, readStart, type Wanted } from '../../hosts/read-start';
import type { Attempt, OutputFile } from '../../model/attempt/attempt';
import { toCell } from '../../model/attempt/states';
import { UserError } from '../../model/errors';
import { filledIn } from '../../model/run/axes';
import type { ContentView, NoContent } from '../../model/run/contents';
import { formatOf, isPicture } from '../../model/run/outputs';
import { isFetched, type Output } from '../../model/run/run';
import type { Home } from '../../system/paths';
import type { Clusters } from '../clusters/registry';
import { copyOf, wasRemoved } from '../outputs/copies';
import type { TrackedRun } from '../runs/tracked-run';
import { attemptsOf } from './chunks';

const ofPicture: Wanted = { most: maxPictureBytes, ifWithin: maxPictureBytes };
const ofText: Wanted = { most: 64 * 1024 };

interface Places {
  home: Home;
  clusters: Clusters;
}

const none = (reason: NoContent['reason'], why: string): NoContent => ({ kind: 'none', reason, why });

const gone = (path: string) =>
  none('missing', `${path} has been moved, changed or deleted. Put it back, or run the chunk again.`);

async function readHere(path: string, { most, ifWithin = Infinity }: Wanted): Promise<FileStart | null> {
  const stats = await stat(path).catch(() => null);
  if (!stats?.isFile()) return null;
  const bytes = stats.size > ifWithin ? Buffer.alloc(0) : await buffer(createReadStream(path, { end: most - 1 }));
  return { size: stats.size, bytes };
}

/** Of a file that was read in part, only the size can tell. */
function isAsRecorded({ size, bytes }: FileStart, { bytes: recordedSize, checksum }: OutputFile): boolean {
  const canTell = checksum !== null && bytes.length === size;
  return size === recordedSize && (!canTell || new Cksum().update(bytes).digest() === checksum);
}

/** From this machine if it has a sound copy, and else from the cluster. */
async function read(
  { home, clusters }: Places,
  tracked: TrackedRun,
  attempt: Attempt,
  output: Output,
): Promise<FileStart | NoContent> {
  const { run, driver, troubles } = tracked;
  const { chunk } = attempt;
  const wanted = isPicture(output) ? ofPicture : ofText;
  async function readThere(path: string, recorded?: OutputFile) {
    const { remote, config } = clusters.find(run.cluster);
    const file = await readStart(recorded?.place?.isHere ? remote.here : remote.host, path, wanted);
    if (file && (!recorded || isAsRecorded(file, recorded))) return file;
    const isFresh = remote.host.now() - (attempt.endedAt ?? 0) < config.fileLatencyMs;
    return isFresh ? none('fetching', `It has yet to show on the login node of ${run.cluster}.`) : gone(path);
  }
  if (output.keep !== null) return readThere(filledIn(output.keep, run.spec.axes, chunk));

  const recorded = attempt.outputs.find(({ name }) => name === output.name);
  if (!recorded) return none('missing', `The chunk wrote no ${output.file}. Run it again to get one.`);
  if (isFetched(output) && !attempt.fetched && run.spec.fetch === 'live')
    return none('fetching', troubles.disk ?? troubles.fetch ?? 'It appears as soon as it has been fetched.');
  const copy = isFetched(output) && attempt.fetched ? copyOf(tracked, home, output, chunk) : null;
  const here = copy && (await readHere(copy, wanted));
  if (here && isAsRecorded(here, recorded)) return here;
  if (isFetched(output) && wasRemoved(tracked, chunk))
    return copy ? gone(copy) : none('missing', 'It was deleted after the merge. The result is on the Outputs tab.');
  return readThere(driver.outputPath(attempt, output), recorded);
}

function asPicture({ size, bytes }: FileStart): ContentView {
  try {
    if (size > maxPictureBytes) throw overLimit(size, maxPictureBytes);
    return { kind: 'picture', type: pictureType(bytes), data: bytes.toString('base64') };
  } catch (error) {
    if (!(error instanceof Damaged)) throw error;
    return error instanceof TooLarge
      ? none('too large', `It ${error.message}. Open the file itself, or write a smaller one.`)
      : none('damaged', `It ${error.message}. Check how the program writes and closes it.`);
  }
}

function asStartOfText({ size, bytes }: FileStart, { file }: Output): ContentView {
  const { text, to } = asText(bytes, 0, size, false);
  const isBinary = bytes.includes(0) || (!isUtf8(bytes.subarray(0, to)) && /[^\P{Cc}\s]/u.test(text));
  if (isBinary) return none('binary', 'Only pictures and text are shown.');
  return { kind: 'text', text: formatOf(file) === '.json' ? indentJson(text) : text, shownBytes: to, bytes: size };
}

export async function readContent(
  places: Places,
  tracked: TrackedRun,
  chunk: number,
  name: string,
): Promise<ContentView> {
  const output = tracked.run.spec.outputs.find((one) => one.name === name);
  if (!output) throw new UserError('not-found', `This run has no output "${name}".`);
  const attempt = attemptsOf(tracked, chunk).at(-1);
  if (tracked.cellOf(chunk) !== toCell('done')) return none('missing', 'It appears when the chunk is done.');
  if (attempt?.state !== 'done' || attempt.redone)
    return none('missing', 'The chunk was marked done without a file. Run it again to get one.');
  const file = await read(places, tracked, attempt, output);
  if ('kind' in file) return file;
  return isPicture(output) ? asPicture(file) : asStartOfText(file, output);
}
