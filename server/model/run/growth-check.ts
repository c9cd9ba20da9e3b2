/** Growth that is refused, since it would spoil what has run. */
import { badInput } from '../errors';
import { filledIn } from './axes';
import { type Comparison, isTable, type Row } from './growth';
import { firstClash } from './outputs';
import type { RunSpec } from './run';

/** How schedulers tell a task the extent of its array, as in SLURM_ARRAY_TASK_COUNT, SGE_TASK_LAST and LSB_JOBINDEX_END. */
const extentOfArray = /\b[A-Z_]+_(?:TASK|JOBINDEX)_(?:COUNT|MIN|MAX|FIRST|LAST|END)\b/;

/** Throws if growth would change what an earlier chunk stands for, or give its file to another. */
export function checkGrowth(spec: RunSpec, comparisons: readonly Comparison[]): void {
  const [extent] = extentOfArray.exec(`${spec.setupOnce ?? ''}\n${spec.setup}\n${spec.command}`) ?? [];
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
    const clash = firstClash(spec.axes, (chunk) => filledIn(template, spec.axes, chunk));
    if (clash)
      throw badInput(
        `With the values that the run has already, ${clash.chunks} would both write ${clash.name}. Undo that, or start a new run.`,
      );
  }
}
