/** The job of a `mergeTo`, on a node of the cluster. It is built as one file, which needs nothing but Node. */
import { execFileSync } from 'node:child_process';
import {
  appendFileSync,
  closeSync,
  existsSync,
  fsyncSync,
  openSync,
  readFileSync,
  rmSync,
  statSync,
  symlinkSync,
} from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import { setFlagsFromString } from 'node:v8';
import { messageOf } from '../model/errors';
import { formatRanges, numbersIn, toRanges, without } from '../model/ranges';
import { totalChunks } from '../model/run/axes';
import { describeGap, gapsOf } from '../model/run/gaps';
import { describeChunks } from '../model/run/names';
import type { MergeOrder } from '../model/steps/merge-order';
import { firstFew, shortened } from '../model/text';
import { checksumsOf } from './checksums';
import type { Draft } from './job';
import { merge } from './merge';

const { CHUNKWATCH_ARRAY = '', CHUNKWATCH_SCRIPTS = '', CHUNKWATCH_STATUS = '', CHUNK_OUT = '' } = process.env;
const { runId, axes, outputs } = JSON.parse(
  readFileSync(`${CHUNKWATCH_ARRAY}/inputs/merge.json`, 'utf8'),
) as MergeOrder;

const expanded = (path: string) => path.replace(/^~(?=\/)/, homedir);

function remark(text: string): void {
  console.log(text);
  appendFileSync(CHUNKWATCH_STATUS, `remark ${shortened(text.replace(/\s/g, ' '), 1000)}\n`);
}

/** The check that a transfer makes: each file is still what its job wrote. */
async function changedFiles(files: MergeOrder['outputs'][number]['files']): Promise<[number, string][]> {
  const recorded = files.filter(({ checksum }) => checksum !== null);
  const checksums = await checksumsOf(recorded.map(({ path }) => path));
  return recorded
    .filter(({ path, bytes, checksum }, i) => statSync(path).size !== bytes || checksums[i] !== checksum)
    .map(({ chunk }) => [chunk, 'has changed since the job wrote it']);
}

/** Beside its target, so that it need not be copied there. */
async function draftOf({ output, target, files }: MergeOrder['outputs'][number]): Promise<Draft> {
  const paths = Array<string | null>(totalChunks(axes)).fill(null);
  for (const { chunk, path } of files) paths[chunk - 1] = expanded(path);
  const skipped = without([[1, paths.length]], toRanges(files.map(({ chunk }) => chunk)));
  const folder = dirname(expanded(target));
  const job = { runId, axes, output, files: paths, partial: false, skipped, isOneFile: true, folder };
  const changed = gapsOf(output.name, await changedFiles(files), 'rerun');
  const { drafts, gaps } = changed.length > 0 ? { drafts: [], gaps: changed } : await merge(job, () => {});
  const [draft] = drafts;
  if (!draft) {
    const reasons = firstFew(
      gaps.map((gap) => describeGap(gap, axes)),
      10,
    ).join(' ');
    throw new Error(`${target} was not written. ${reasons || 'Such files cannot be joined into one.'}`);
  }
  for (const note of draft.notes) console.log(note);
  for (const warning of draft.warnings) remark(warning);
  if (skipped.length > 0)
    remark(`${target} has gaps at the skipped ${describeChunks(axes, formatRanges(numbersIn(skipped)))}.`);
  return draft;
}

/** keep.sh sets aside a file that is in the way, unless this merge wrote it. The link tells the wrapper that it is there. */
function place({ path, output }: Draft, target: string, index: number): void {
  const file = openSync(path, 'r');
  fsyncSync(file);
  closeSync(file);
  const mark = join(CHUNKWATCH_SCRIPTS, '..', '..', 'kept', '0', `1.${index}`);
  const script = '. "$CHUNKWATCH_SCRIPTS/keep.sh" && keep "$@"';
  execFileSync('bash', ['-c', script, 'keep', path, target, mark], { stdio: 'inherit' });
  symlinkSync(target, join(CHUNK_OUT, output ?? ''));
  console.log(`Merged ${target}`);
}

/** WebAssembly, which reads NetCDF, reserves all the addresses that it may come to need. Under a limit, it gets half of those left. */
function shareAddresses(): void {
  if (!existsSync('/proc/self/limits')) return;
  const limit = /^Max address space +(\d+)/m.exec(readFileSync('/proc/self/limits', 'utf8'))?.[1];
  const usedKb = /^VmSize:\s+(\d+)/m.exec(readFileSync('/proc/self/status', 'utf8'))?.[1];
  const pageBytes = 65_536;
  const pages = Math.floor((Number(limit) - 1024 * Number(usedKb)) / 2 / pageBytes);
  if (pages > 0 && pages < 2 ** 32 / pageBytes) setFlagsFromString(`--wasm-max-mem-pages=${pages}`);
}

shareAddresses();
const drafts: Draft[] = [];
try {
  for (const output of outputs) drafts.push(await draftOf(output));
  for (const [i, draft] of drafts.entries()) place(draft, expanded(outputs[i]?.target ?? ''), i);
} catch (error) {
  for (const { path } of drafts) rmSync(path, { force: true });
  console.error(`Error: ${messageOf(error)}`);
  process.exitCode = 1;
}
