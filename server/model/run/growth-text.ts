/** What a corrected run file does to the axes, a line each. */
import { badInput } from '../errors';
import { firstFew, shortened } from '../text';
import { type Axis, axisLabel, filledIn, totalChunks } from './axes';
import { type Comparison, isTable, type Row, valueMembers } from './growth';
import { nameOfChunk } from './names';
import { namingMembers } from './naming';
import type { RunSpec } from './run';

const mostListed = 20;

function nameOfRow(axis: Axis, position: number): string {
  const members = namingMembers(axis);
  return members.map((member) => `${member.name}=${shortened(axisLabel(member, position), 60)}`).join(' ');
}

function differenceIn({ before, read }: Comparison, { inRun, inFile }: Row): string {
  const columns = valueMembers(before).flatMap((member, i) => {
    const [was, is] = [axisLabel(member, inRun ?? 0), axisLabel(valueMembers(read)[i] ?? member, inFile ?? 0)];
    return was === is ? [] : `${member.name}: ${shortened(was, 60)} → ${shortened(is, 60)}`;
  });
  return `${nameOfRow(before, inRun ?? 0)} (${columns.join(', ')})`;
}

const listed = (names: readonly string[]) => firstFew(names, mostListed).join(', ');

/** `changes` are made. `notes` are about what is left as it is. */
export function describeComparison(comparison: Comparison, isTaken: (row: Row) => boolean, runId: string) {
  const { before, read, rows } = comparison;
  const added = rows.flatMap(({ inRun, inFile }) => (inRun === null ? nameOfRow(read, inFile ?? 0) : []));
  const gone = rows.flatMap(({ inRun, inFile }) => (inFile === null ? nameOfRow(before, inRun ?? 0) : []));
  const changed = rows.filter(({ hasChanged }) => hasChanged);
  const [taken = [], left = []] = [true, false].map((is) =>
    changed.filter((row) => isTaken(row) === is).map((row) => differenceIn(comparison, row)),
  );
  const order = rows.flatMap(({ inRun }) => inRun ?? []);
  const lines = (all: (string | false)[]) => all.flatMap((line) => line || []);
  return {
    changes: lines([
      added.length > 0 && `New: ${listed(added)}`,
      taken.length > 0 && `Changed: ${listed(taken)}`,
      order.some((position, i) => position !== i) && `The values of ${before.name} are in another order.`,
    ]),
    notes: lines([
      gone.length > 0 &&
        `Gone from the file: ${listed(gone)}. Their chunks stay as they are. To leave them out: chunkwatch skip ${runId} --where NAME=VALUE`,
      left.length > 0 &&
        `Changed in the file: ${listed(left)}. Their chunks have run, so they keep the old values. To run them with the new: chunkwatch resume ${runId} --update --redo --where NAME=VALUE`,
    ]),
  };
}

/** How schedulers tell a task the extent of its array, as in SLURM_ARRAY_TASK_COUNT, SGE_TASK_LAST and LSB_JOBINDEX_END. */
const extentOfArray = /\b[A-Z_]+_(?:TASK|JOBINDEX)_(?:COUNT|MIN|MAX|FIRST|LAST|END)\b/;

/** Throws if growth would change what an earlier chunk stands for, or give its file to another. */
export function checkGrowth(spec: RunSpec, comparisons: readonly Comparison[]): void {
  const [extent] = extentOfArray.exec(`${spec.setup}\n${spec.command}`) ?? [];
  if (extent && comparisons.some(({ rows }) => rows.some(({ inRun, inFile }) => inRun === null || inFile === null)))
    throw badInput(
      `${spec.name} reads $${extent}, so with other tasks the earlier ones would no longer stand for the same work. Undo that, or start a new run.`,
    );
  const templates = spec.outputs.flatMap(({ keep, as }) => keep ?? as ?? []);
  const moves = ({ inRun, inFile }: Row, position: number) =>
    (inRun ?? position) !== position || (inFile ?? position) !== position;
  const usesRow = [...templates, spec.setup, spec.command].some((text) => /\{row\}|\bCHUNK_ROW\b/.test(text));
  if (usesRow && comparisons.some(({ before, rows }) => isTable(before) && rows.some(moves)))
    throw badInput(
      `${spec.name} uses the number of each row, and some rows would get another. Leave the table's rows where they were, and add new ones at its end.`,
    );
  if (!comparisons.some(({ rows }) => rows.some(({ inFile, hasChanged }) => inFile === null || hasChanged))) return;
  for (const template of templates) {
    const owners = new Map<string, number>();
    for (let chunk = 1; chunk <= totalChunks(spec.axes); chunk++) {
      const path = filledIn(template, spec.axes, chunk);
      const owner = owners.get(path);
      if (owner)
        throw badInput(
          `With the values that the run has already, chunks ${nameOfChunk(spec.axes, owner)} and ${nameOfChunk(spec.axes, chunk)} would both write ${path}. Undo that, or start a new run.`,
        );
      owners.set(path, chunk);
    }
  }
}
