/** The table of chunks, as CSV. */
import type { ChunkList } from '../../model/api/chunk-list';
import { causeOfCell, stateOfCell } from '../../model/attempt/states';
import { coordinatesOf, membersOf } from '../../model/run/axes';
import { chooseChunks } from '../../model/run/where';
import { stepNameOf } from '../../model/steps/names';
import { type Cell, csvLine } from '../../model/text';
import type { Figures } from '../../store/figure-cache';
import type { TrackedRun } from '../runs/tracked-run';
import { listChunks } from './chunk-list';
import { columnOf, figuresOf, known, metricNames, namedAt, nansOf, positions } from './figures';

/** The order of the columns, also where they come from several steps. */
const parts = ['values', 'fixed', 'figures'] as const;

interface Column {
  part: (typeof parts)[number];
  /** As `sort` names it. */
  key: string;
  head: string;
  cellOf: (chunk: number, place: Record<string, string>) => Cell;
}

function columnsOf(tracked: TrackedRun, figures: Figures): Column[] {
  const all = positions(figures, () => true);
  const fixed = (key: string, head: string, cellOf: Column['cellOf']): Column => ({ part: 'fixed', key, head, cellOf });
  function figure(key: string, head: string): Column {
    const values = columnOf(figures, key);
    const nans = nansOf(figures, key);
    return { part: 'figures', key, head, cellOf: (chunk) => (nans?.[chunk - 1] ? 'NaN' : known(values[chunk - 1])) };
  }
  return [
    ...tracked.run.spec.axes
      .flatMap(membersOf)
      .map(
        ({ name }): Column => ({ part: 'values', key: `axis:${name}`, head: name, cellOf: (_, place) => place[name] }),
      ),
    fixed('state', 'state', (chunk) => stateOfCell(tracked.cellOf(chunk))),
    fixed('state', 'cause', (chunk) => causeOfCell(tracked.cellOf(chunk))),
    fixed('attempts', 'attempts', (chunk) => known(figures.number[chunk - 1]) ?? 0),
    fixed('node', 'node', (chunk) => figures.node[chunk - 1]),
    figure('duration', 'seconds'),
    figure('memory', 'peakBytes'),
    ...namedAt(figures.phases, all).map(([name]) => figure(`phase:${name}`, `${name} (s)`)),
    ...metricNames(figures).map((name) => figure(`metric:${name}`, name)),
  ];
}

type Choice = ChunkList & { hide?: string[] };

async function tableOf(tracked: TrackedRun, only: string | undefined, choice: Choice) {
  const listed = await listChunks(tracked, choice);
  const columns = columnsOf(tracked, await figuresOf(tracked)).filter(({ key }) => !choice.hide?.includes(key));
  const { axes } = tracked.run.spec;
  const chosen = new Set(chooseChunks(axes, { only }));
  const rows = listed
    .filter((chunk) => chosen.has(chunk))
    .map((chunk) => {
      const place = coordinatesOf(axes, chunk);
      return { chunk, cells: columns.map(({ cellOf }) => cellOf(chunk, place)) };
    });
  return { step: stepNameOf(tracked.run.spec), columns, rows };
}

const idOf = ({ key, head }: Column) => `${key} ${head}`;

/** A run of steps has a column `step`, and every column that some step has. */
export async function chunksAsCsv(
  chosen: ReadonlyMap<TrackedRun, string | undefined>,
  isWhole: boolean,
  choice: Choice,
): Promise<string> {
  const tables: Awaited<ReturnType<typeof tableOf>>[] = [];
  for (const [tracked, only] of chosen) tables.push(await tableOf(tracked, only, choice));
  const distinct = [...new Map(tables.flatMap(({ columns }) => columns.map((one) => [idOf(one), one]))).values()];
  const all = parts.flatMap((part) => distinct.filter((one) => one.part === part));
  const lines = tables.flatMap(({ step, columns, rows }) => {
    const places = all.map((one) => columns.map(idOf).indexOf(idOf(one)));
    return rows.map(({ chunk, cells }) =>
      csvLine([...(isWhole ? [step] : []), chunk, ...places.map((at) => cells[at])]),
    );
  });
  return csvLine([...(isWhole ? ['step'] : []), 'chunk', ...all.map(({ head }) => head)]) + lines.join('');
}
