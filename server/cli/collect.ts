import { resolve } from 'node:path';
import type { Axis } from '../model/run/axes';
import type { CollectionView, CollectRequest, KeptView, Presence, ResultView } from '../model/run/collection';
import { chunksToRerun, describeGap, presenceOf, resultStates } from '../model/run/gaps';
import { flagsChoosing } from '../model/run/names';
import { firstFew, quote } from '../model/text';
import { formatSize } from '../model/units';
import { axesOf } from './axes';
import { type Client, connect, getPatiently } from './client';
import { addressOf, exitCodes, type JsonFlag, progressLine, report } from './output';
import { progressPrinter } from './progress';

type Kept = CollectionView['kept'][number] & Partial<Pick<KeptView, 'files'>>;

type Merged = CollectionView['mergedTo'][number] & { file?: Presence };

const barWidth = 30;

function bar({ state, progress }: CollectionView): string {
  const filled = Math.round(barWidth * (progress ?? 0));
  return `${state.padEnd(8)} [${'#'.repeat(filled).padEnd(barWidth, '-')}] ${Math.floor(100 * (progress ?? 0))}%`;
}

function describeResult({ path, bytes, shape, note, warnings, state }: ResultView): string[] {
  const facts = [shape?.join(' × '), bytes !== null && formatSize(bytes), resultStates[state]]
    .filter(Boolean)
    .join(', ');
  const notes = note?.split('\n').map((line) => `  ${warnings.includes(line) ? 'Warning: ' : ''}${line}`) ?? [];
  return [`${path}${facts && ` (${facts})`}`, ...notes];
}

function describe(
  id: string,
  axes: readonly Axis[],
  view: CollectionView,
  kept: readonly Kept[],
  merged: readonly Merged[],
  out?: string,
): string {
  const { results, gaps, failure, removed, outputs, mergedTo } = view;
  const again = `chunkwatch collect ${id}${out ? ` --out ${quote(out)}` : ''}`;
  const chunks = chunksToRerun(gaps);
  const offers = [
    chunks &&
      chunks.length < 2000 &&
      `To run them again: chunkwatch resume ${id} --redo ${flagsChoosing(axes, chunks)}`,
    gaps.some(({ remedy }) => remedy === 'change') &&
      `After a change to the output in the run file: chunkwatch resume ${id} --update && ${again}`,
    failure &&
      (outputs.length > 0 || mergedTo.length === 0) &&
      gaps.some(({ remedy }) => remedy !== 'change') &&
      `To merge what there is: ${again} --partial`,
  ];
  const keptLines = kept.flatMap(({ name, path, files }) => [
    `${name} stays on the cluster, as ${path}`,
    ...firstFew(
      (files ?? []).map((file) => `${file.path} (${file.bytes === null ? 'not there' : formatSize(file.bytes)})`),
      30,
    ).map((line) => `  ${line}`),
  ]);
  return [
    ...results.flatMap(describeResult),
    ...merged.flatMap(({ path, state, note, file }) => [
      state === 'done'
        ? `${path} (on the cluster${file === 'there' ? '' : `, ${resultStates[file ?? 'there']}`})`
        : `${path} is not merged: its job is ${state}.`,
      note && `  ${state === 'done' ? 'Warning: ' : ''}${note}`,
    ]),
    ...keptLines,
    failure ?? (gaps.length > 0 && 'The result has gaps.'),
    ...firstFew(
      gaps.map((gap) => describeGap(gap, axes)),
      30,
    ),
    ...offers,
    removed && outputs.length > 0 && "The chunks' own files have been deleted.",
  ]
    .filter(Boolean)
    .join('\n');
}

/** A run that has nothing to merge has these as its result. */
async function withFiles(client: Client, id: string, { kept, outputs }: CollectionView): Promise<Kept[]> {
  const listed: Kept[] = [];
  for (const output of outputs.length === 0 ? kept : []) {
    const files: KeptView['files'] = [];
    for (let total = 1; files.length < total; ) {
      const query = { offset: files.length, limit: 1000 };
      const page = await client.call('GET /runs/{id}/outputs/{name}/kept', {
        params: { id, name: output.name },
        query,
      });
      files.push(...page.files);
      total = page.total;
    }
    listed.push({ ...output, files });
  }
  return outputs.length === 0 ? listed : kept;
}

/** Asks the cluster whether each file is still the one that was merged. */
async function withPresence(client: Client, { mergedTo }: CollectionView): Promise<Merged[]> {
  const checked: Merged[] = [];
  for (const one of mergedTo) {
    const params = { id: one.run, name: one.name };
    const [found] =
      one.state === 'done' ? (await client.call('GET /runs/{id}/outputs/{name}/kept', { params })).files : [];
    checked.push({ ...one, file: found && presenceOf(found) });
  }
  return checked;
}

async function cancelCollecting(id: string, flags: JsonFlag): Promise<void> {
  const result = await (await connect()).call('POST /runs/{id}/collect/cancel', { params: { id } });
  report(flags, result, () => (result.cancelled ? 'Collecting is cancelled.' : 'Nothing was being collected.'));
}

type CollectFlags = JsonFlag & CollectRequest & { cancel?: boolean };

export async function collect(name: string, { json, out, cancel, ...flags }: CollectFlags): Promise<void> {
  if (cancel) return cancelCollecting(name, { json });
  const link = { client: await connect() };
  const run = await link.client.call('GET /runs/{id}', { params: { id: name } });
  const params = { id: run.id };
  let view = await link.client.call('POST /runs/{id}/collect', {
    params,
    body: { ...flags, out: out && resolve(out) },
  });
  // A merge of what there is never waits, so what waits after it is an earlier collect.
  const isAtOnce = flags.wait === false && flags.partial;
  const isUnderWay = () => ['fetching', 'merging'].includes(view.state) || (view.state === 'waiting' && !isAtOnce);
  if (
    flags.wait === false &&
    !flags.partial &&
    run.state === 'running' &&
    (!isUnderWay() || view.state === 'waiting')
  ) {
    process.exitCode = exitCodes.notFinished;
    return report({ json }, { ...view, state: 'waiting' }, () => `${run.name} has not finished: ${progressLine(run)}`);
  }
  const progress = progressPrinter();
  while (isUnderWay()) {
    progress.show(bar(view), view.message);
    view = await getPatiently(link, 'GET /runs/{id}/collection', { params, query: { settle: 'true' } });
  }
  progress.clear();
  const kept: Kept[] = [];
  const texts: string[] = [];
  const mergedTo = await withPresence(link.client, view);
  for (const part of run.steps ?? [run]) {
    const step = run.steps && part.step?.name;
    const own = step ? await link.client.call('GET /runs/{id}/collection', { params: { id: part.id } }) : view;
    const files = await withFiles(link.client, part.id, own);
    const axes = !json && own.gaps.length > 0 ? await axesOf(link.client, part.id) : [];
    const text = describe(
      addressOf(part),
      axes,
      own,
      files,
      mergedTo.filter((one) => one.step === step),
      out,
    );
    kept.push(...files.map((one) => (step ? { ...one, step } : one)));
    if (text !== '') texts.push(step ? `${step}:\n${text.replace(/^/gm, '  ')}` : text);
  }
  report({ json }, { ...view, kept, mergedTo }, () => texts.join('\n'));
  const isUnmerged = mergedTo.some(({ state, file }) => state !== 'skipped' && file !== 'there');
  if (view.failure !== null || view.state === 'idle' || isUnmerged) process.exitCode = exitCodes.failed;
}
