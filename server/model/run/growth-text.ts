/** What a corrected run file does to the axes, a line each. */
import { firstFew, shortened } from '../text';
import { type Axis, axisLabel } from './axes';
import { type Comparison, type Row, valueMembers } from './growth';
import { namingMembers } from './naming';

const mostListed = 20;

function nameOfRow(axis: Axis, position: number): string {
  const members = namingMembers(axis);
  return members.map((member) => `${member.name}=${shortened(axisLabel(member, position), 60)}`).join(' ');
}

function differenceIn({ before, read }: Comparison, { inRun, inFile }: Row): string {
  const columns = valueMembers(before).flatMap((member, i) => {
    const was = axisLabel(member, inRun ?? 0);
    const is = axisLabel(valueMembers(read)[i] ?? member, inFile ?? 0);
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
