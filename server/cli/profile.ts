import type { Axis } from '../model/run/axes';
import { nameOfChunk } from '../model/run/names';
import { formatDuration } from '../model/units';
import type { CostView } from '../model/api/cost-views';
import type { ProfileView } from '../model/api/profile-views';
import { axesOf } from './axes';
import { connect } from './client';
import { type JsonFlag, report, table } from './output';
import { costTable } from './usage';

const figures = ['min', 'mean', 'median', 'p95', 'max'] as const;

function describe(
  { phases, metrics, nodes, nodeCount, stragglers, stragglerCount, settings, totals, advice }: ProfileView,
  axes: readonly Axis[],
  cost: CostView,
): string {
  const rows = Object.entries(phases).map(([name, summary]) => [
    name,
    String(summary.count),
    ...figures.map((figure) => formatDuration(summary[figure])),
  ]);
  const parts = Object.entries(totals).map(([name, seconds]) => [
    name.replace('transferBack', 'transfer back'),
    seconds === null ? 'not available' : formatDuration(seconds),
  ]);
  const measured = Object.entries(metrics).map(([name, summary]) => [
    name,
    String(summary.count),
    ...figures.map((figure) => String(summary[figure])),
  ]);
  const header = (first: string) => [first, 'CHUNKS', ...figures.map((figure) => figure.toUpperCase())];
  return [
    rows.length > 0 ? table([header('PHASE'), ...rows]) : 'No chunk has succeeded yet.',
    measured.length > 0 && table([header('METRIC'), ...measured]),
    nodes.length > 1 &&
      table([
        header('NODE'),
        ...nodes.map((one) => [one.node, String(one.count), ...figures.map((figure) => formatDuration(one[figure]))]),
      ]),
    nodeCount > nodes.length && `These are the ${nodes.length} slowest of ${nodeCount} nodes.`,
    stragglers.length > 0 &&
      table([
        ['STRAGGLER', 'TIME', 'OF MEDIAN', 'NODE'],
        ...stragglers.map(({ chunk, seconds, times, node }) => [
          nameOfChunk(axes, chunk),
          formatDuration(seconds),
          `${times.toFixed(1)}×`,
          node ?? '-',
        ]),
      ]),
    stragglerCount > stragglers.length && `These are the ${stragglers.length} worst of ${stragglerCount} stragglers.`,
    table([['RUN', 'TIME'], ...parts]),
    Object.entries(settings)
      .map(([name, value]) => `${name} ${value}`)
      .join(', '),
    cost.tries > 0 && costTable(cost),
    ...advice,
  ]
    .filter(Boolean)
    .join('\n\n');
}

export async function profile(name: string, flags: JsonFlag): Promise<void> {
  const client = await connect();
  const view = await client.call('GET /runs/{id}/profile', { params: { id: name } });
  const axes = !flags.json && view.stragglers.length > 0 ? await axesOf(client, name) : [];
  const cost = await client.call('GET /runs/{id}/cost', { params: { id: name } });
  report(flags, view, () => describe(view, axes, cost));
}
