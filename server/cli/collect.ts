import { resolve } from 'node:path';
import type { CollectionView, CollectRequest } from '../model/run/collection';
import { describeGap } from '../model/run/gaps';
import { firstFew } from '../model/text';
import { formatSize } from '../model/units';
import { connect, getPatiently } from './client';
import { exitCodes, type JsonFlag, progressLine, report } from './output';
import { progressPrinter } from './progress';

const barWidth = 30;

function bar({ state, progress }: CollectionView): string {
  const filled = Math.round(barWidth * (progress ?? 0));
  return `${state.padEnd(8)} [${'#'.repeat(filled).padEnd(barWidth, '-')}] ${Math.floor(100 * (progress ?? 0))}%`;
}

function describe(id: string, { results, gaps, message, removed }: CollectionView): string {
  const lines = results.flatMap(({ path, bytes, shape, note }) => {
    const facts = [shape?.join(' × '), bytes !== null && formatSize(bytes)].filter(Boolean).join(', ');
    return [`${path}${facts && ` (${facts})`}`, note && `  ${note}`];
  });
  const chunks = [...new Set(gaps.map((gap) => gap.chunks))].join();
  const rerun = `To run them again: chunkwatch resume ${id} --redo --only ${chunks}`;
  const offers =
    gaps.length > 0
      ? [chunks.length < 2000 && rerun, message && `To merge what there is: chunkwatch collect ${id} --partial`]
      : [];
  return [
    ...lines,
    message ?? (gaps.length > 0 && 'The result has gaps.'),
    ...firstFew(gaps.map(describeGap), 30),
    ...offers,
    removed && "The chunks' own files have been deleted.",
  ]
    .filter(Boolean)
    .join('\n');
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
  const isUnderWay = () => ['waiting', 'fetching', 'merging'].includes(view.state);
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
  report({ json }, view, () => describe(run.id, view));
  if (view.state === 'failed') process.exitCode = exitCodes.failed;
}
