import { badInput } from '../model/errors';
import { headingOf, mendingCommand } from '../model/analysis/mending';
import { groupBy } from '../model/lists';
import { rangesIn } from '../model/ranges';
import { type Axis, positionsOf } from '../model/run/axes';
import { briefLabel } from '../model/run/brief';
import { flagsChoosing, namesOfChunks } from '../model/run/names';
import { namingMembers } from '../model/run/naming';
import { membersOf } from '../model/steps/members';
import { printable } from '../model/text';
import { formatDuration, formatSize } from '../model/units';
import type { ChunkView, FailureGroup, RunView } from '../model/api/views';
import { awayLines } from './away';
import { axesOf } from './axes';
import { type Client, connect } from './client';
import { addressOf, countsLine, type JsonFlag, orDash, progressLine, report, table } from './output';
import { usageLine } from './usage';

const maxCellLength = 60;

function describeFailures(run: RunView, axes: readonly Axis[], group: FailureGroup): string {
  const lines = [
    `${headingOf(group)}:`,
    run.total > 1 && namesOfChunks(axes, rangesIn(group.chunks)),
    group.evidence,
    group.errorLine,
    mendingCommand(addressOf(run), run.counts, group, flagsChoosing(axes, group.chunks)),
  ];
  return lines.filter(Boolean).join('\n  ');
}

async function failuresOf(client: Client, run: RunView, label: string): Promise<string[]> {
  if (run.counts.failed === 0) return [];
  const failures = await client.call('GET /runs/{id}/failures', { params: { id: run.id } });
  const axes = await axesOf(client, run.id);
  return failures.map((group) => label + describeFailures(run, axes, group));
}

export async function describeRun(client: Client, run: RunView): Promise<string> {
  const parts = membersOf(run).filter((part) => part !== run);
  const failures: string[] = [];
  for (const part of membersOf(run))
    failures.push(...(await failuresOf(client, part, part === run ? '' : `${part.step?.name}: `)));
  const lines = [
    `${run.name} (${run.id}) on ${run.cluster}: ${run.state}`,
    progressLine(run),
    parts.length > 0 && table(parts.map((part) => [`  ${part.step?.name}`, part.state, progressLine(part)])),
    run.stale && `These states may be old. ${run.stale}`,
    run.notice,
    run.setupFailure,
    ...awayLines(run),
    usageLine(run.usage),
    run.collection.fetched > 0 && `Outputs: ${run.collection.folder}`,
    ...failures,
  ];
  return lines.filter(Boolean).join('\n');
}

function chunkTable(axes: readonly Axis[], chunks: readonly ChunkView[]): string {
  const columns = axes.flatMap((axis, i) => namingMembers(axis).map((member) => ({ member, i })));
  const rows = chunks.map(({ index, state, cause, attempts }) => {
    const positions = positionsOf(axes, index);
    const last = attempts.at(-1);
    const ran = last?.startedAt && last.endedAt ? (Date.parse(last.endedAt) - Date.parse(last.startedAt)) / 1000 : null;
    return [
      String(index),
      ...columns.map(({ member, i }) => briefLabel(member, positions[i] ?? 0, maxCellLength)),
      cause ? `${state} (${cause})` : state,
      String(attempts.length),
      last?.jobId ?? '-',
      orDash(ran, formatDuration),
      orDash(last?.peakBytes ?? null, formatSize),
    ];
  });
  return table([
    ['CHUNK', ...columns.map(({ member }) => member.name), 'STATE', 'TRIES', 'JOB', 'RAN', 'PEAK'],
    ...rows,
  ]);
}

async function chunkTables(client: Client, { id, chunks = [] }: RunView): Promise<string> {
  const tables: string[] = [];
  for (const [step, own] of groupBy(chunks, (chunk) => chunk.step)) {
    const axes = await axesOf(client, step ? `${id}/${step}` : id);
    tables.push(`${step ? `${step}:\n` : ''}${chunkTable(axes, own)}`);
  }
  return tables.join('\n\n');
}

function runTable(runs: readonly RunView[]): string {
  if (runs.length === 0) return 'No runs yet. Start one with "chunkwatch submit FILE", or try "chunkwatch demo".';
  const rows = runs.map((run) => [
    run.id,
    run.name,
    run.cluster,
    run.stale ? `${run.state} (stale)` : run.state,
    countsLine(run),
  ]);
  return table([['ID', 'NAME', 'CLUSTER', 'STATE', 'CHUNKS'], ...rows]);
}

export async function status(
  name: string | undefined,
  flags: JsonFlag & { chunks?: boolean; csv?: boolean; where?: string[] },
): Promise<void> {
  const { where } = flags;
  if (name === undefined && (flags.chunks || flags.csv || where))
    throw badInput('--chunks, --csv and --where need a run. Example: chunkwatch status my-run --chunks');
  const client = await connect();
  if (name === undefined) {
    const runs = await client.call('GET /runs');
    return report(flags, runs, () => runTable(runs));
  }
  const params = { id: name };
  if (flags.csv) {
    const { text } = await client.call('GET /runs/{id}/csv', { params, query: { where } });
    return void process.stdout.write(process.stdout.isTTY ? printable(text) : text);
  }
  const chunks = flags.chunks || where ? 'true' : 'false';
  const run = await client.call('GET /runs/{id}', { params, query: { chunks, where } });
  const description = flags.json ? '' : await describeRun(client, run);
  const listed = run.chunks && !flags.json ? `\n\n${await chunkTables(client, run)}` : '';
  report(flags, run, () => description + listed);
}
