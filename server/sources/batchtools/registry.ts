/** A batchtools registry's tables, read without R. */
import { Damaged } from '../../formats/bytes';
import { readRds } from '../../formats/rds/compression';
import { formatDouble, memberOf, namesOf, numbersOf, type RValue, stringsOf } from '../../formats/rds/value';
import { type Axis, maxChunks, type PlainAxis } from '../../model/run/axes';

/** Times are epoch milliseconds. */
interface Update {
  id: number;
  startedAt: number | null;
  endedAt: number | null;
  error: string | null;
  peakBytes: number | null;
}

export interface Row extends Update {
  submittedAt: number | null;
  batchId: string | null;
  hash: string | null;
  logFile: string | null;
  parameters: Record<string, string>;
}

const numbers = (table: RValue | undefined, name: string) => numbersOf(memberOf(table, name)) ?? [];
const strings = (table: RValue | undefined, name: string) => stringsOf(memberOf(table, name)) ?? [];
const scaled = (value: number | null | undefined, by: number) => (value == null ? null : Math.round(value * by));

function updatesIn(table: RValue | undefined): Update[] {
  const started = numbers(table, 'started');
  const done = numbers(table, 'done');
  const memory = numbers(table, 'mem.used');
  const errors = strings(table, 'error');
  return numbers(table, 'job.id').map((id, i) => ({
    id: id ?? 0,
    error: errors[i] ?? null,
    peakBytes: scaled(memory[i], 1e6),
    startedAt: scaled(started[i], 1000),
    endedAt: scaled(done[i], 1000),
  }));
}

export const readUpdates = async (bytes: Buffer) => updatesIn(await readRds(bytes));

function textOf(value: RValue): string {
  const levels = stringsOf(value.attributes?.get('levels'));
  const word = (one: number | null) =>
    one === null
      ? 'NA'
      : (levels?.[one - 1] ??
        (value.type === 'logical'
          ? String(one !== 0).toUpperCase()
          : value.type === 'double'
            ? formatDouble(one)
            : String(one)));
  const words =
    'values' in value && value.values.length <= 10
      ? (stringsOf(value)?.map((one) => one ?? 'NA') ?? numbersOf(value)?.map(word))
      : undefined;
  return words?.join(' ') ?? `<${value.type === 'other' ? value.name : value.type}>`;
}

/** An experiment has its problem and algorithm, and the parameters of each. */
function parametersOf(definitions: RValue | undefined, row: number): Record<string, string> {
  const lists = ['job.pars', 'prob.pars', 'algo.pars'].flatMap((column) => {
    const all = memberOf(definitions, column);
    const own = all?.type === 'list' ? all.values[row] : undefined;
    return own?.type === 'list'
      ? own.values.map((value, i) => [namesOf(own)?.[i] || `V${i + 1}`, textOf(value)] as const)
      : [];
  });
  const named = ['problem', 'algorithm'].flatMap((column) => {
    const text = strings(definitions, column)[row];
    return text ? [[column, text] as const] : [];
  });
  return Object.fromEntries([...named, ...lists]);
}

export async function readRegistry(bytes: Buffer) {
  const registry = await readRds(bytes);
  const status = memberOf(registry, 'status');
  const definitions = memberOf(registry, 'defs');
  if (!status || !definitions) throw new Damaged('is no batchtools registry');
  const rowOf = new Map(numbers(definitions, 'def.id').map((id, row) => [id, row]));
  const submitted = numbers(status, 'submitted');
  const defined = numbers(status, 'def.id');
  const [batchIds, hashes, logFiles] = ['batch.id', 'job.hash', 'log.file'].map((name) => strings(status, name));
  const rows = updatesIn(status).map(
    (update, i): Row => ({
      ...update,
      submittedAt: scaled(submitted[i], 1000),
      parameters: parametersOf(definitions, rowOf.get(defined[i] ?? null) ?? -1),
      batchId: batchIds?.[i] ?? null,
      hash: hashes?.[i] ?? null,
      logFile: logFiles?.[i] ?? null,
    }),
  );
  const count = rows.reduce((most, { id }) => Math.max(most, id), 0);
  if (count > maxChunks) throw new Damaged('has more than 1,000,000 jobs');
  return { rows: new Map(rows.map((row) => [row.id, row])), count, seed: numbers(registry, 'seed')[0] ?? null };
}

export type Registry = Awaited<ReturnType<typeof readRegistry>>;

/** A chunk's number is its job's id. */
export function axesOf({ rows, count }: Registry): Axis[] {
  const job: PlainAxis = { kind: 'count', name: 'job.id', count };
  const names = new Set([...rows.values()].flatMap(({ parameters }) => Object.keys(parameters)));
  const columns = [...names].map(
    (name): PlainAxis => ({
      kind: 'values',
      name,
      values: Array.from({ length: count }, (_, i) => rows.get(i + 1)?.parameters[name] ?? ''),
    }),
  );
  return [{ kind: 'joined', name: job.name, members: [job, ...columns] }];
}
