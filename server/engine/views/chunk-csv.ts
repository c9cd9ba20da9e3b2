/** The table of chunks, as CSV. */
import type { ChunkList } from '../../model/api/chunk-list';
import { causeOfCell, stateOfCell } from '../../model/attempt/states';
import { coordinatesOf, membersOf } from '../../model/run/axes';
import { chooseChunks } from '../../model/run/where';
import { stepNameOf } from '../../model/steps/names';
import { type Cell, csvLine } from '../../model/text';
import type { TrackedRun } from '../runs/tracked-run';
import { listChunks } from './chunk-list';
import { durationsOf, figuresOf, known, namedAt, positions } from './figures';

async function tableOf(tracked: TrackedRun, only: string | undefined, list: ChunkList) {
  const listed = await listChunks(tracked, list);
  const figures = await figuresOf(tracked);
  const { axes } = tracked.run.spec;
  const all = positions(figures, () => true);
  const names = axes.flatMap(membersOf).map(({ name }) => name);
  const columns = [
    ['seconds', durationsOf(figures)] as const,
    ['peakBytes', figures.peakBytes] as const,
    ...namedAt(figures.phases, all).map(([name, values]) => [`${name} (s)`, values] as const),
    ...namedAt(figures.metrics, all),
  ];
  const chosen = new Set(chooseChunks(axes, { only }));
  const rows = listed
    .filter((chunk) => chosen.has(chunk))
    .map((chunk) => {
      const at = chunk - 1;
      const cell = tracked.cellOf(chunk);
      const place = coordinatesOf(axes, chunk);
      return {
        chunk,
        values: names.map((name): Cell => place[name]),
        fixed: [stateOfCell(cell), causeOfCell(cell), known(figures.number[at]) ?? 0, figures.node[at]],
        figures: columns.map(([, values]): Cell => known(values[at])),
      };
    });
  return { step: stepNameOf(tracked.run.spec), rows, heads: { values: names, figures: columns.map(([name]) => name) } };
}

/** A run of steps has a column `step`, and every column that some step has. */
export async function chunksAsCsv(
  chosen: ReadonlyMap<TrackedRun, string | undefined>,
  isWhole: boolean,
  list: ChunkList,
): Promise<string> {
  const tables: Awaited<ReturnType<typeof tableOf>>[] = [];
  for (const [tracked, only] of chosen) tables.push(await tableOf(tracked, only, list));
  const headOf = (part: 'values' | 'figures') => {
    const names = tables.flatMap(({ heads }) => heads[part]);
    return isWhole ? [...new Set(names)] : names;
  };
  const head = { values: headOf('values'), figures: headOf('figures') };
  const lines = tables.flatMap(({ step, rows, heads }) =>
    rows.map((row) => {
      const cells = (part: 'values' | 'figures') =>
        isWhole ? head[part].map((name) => row[part][heads[part].indexOf(name)]) : row[part];
      return csvLine([...(isWhole ? [step] : []), row.chunk, ...cells('values'), ...row.fixed, ...cells('figures')]);
    }),
  );
  const header = [
    ...(isWhole ? ['step'] : []),
    'chunk',
    ...head.values,
    'state',
    'cause',
    'attempts',
    'node',
    ...head.figures,
  ];
  return csvLine(header) + lines.join('');
}
