/** Reads a corrected run file, and works out what it would do to each step. It changes nothing. */
import { isDeepStrictEqual } from 'node:util';
import { isBatchScript } from '../../formats/equal-run-file';
import { loadRunFile, type RunFile, workPathsOf } from '../../formats/run-file';
import { parseYaml, topKeyOf } from '../../formats/yaml-field';
import type { RunFileSource } from '../../model/api/requests';
import { startedStates, stateOfCell } from '../../model/attempt/states';
import { badInput } from '../../model/errors';
import { toRanges } from '../../model/ranges';
import { type Axis, positionsOf, totalChunks } from '../../model/run/axes';
import { changesBetween, notifyChanges } from '../../model/run/changes';
import { type Comparison, compareAxes, grownAxes, type Row, rowKey, valueMembers } from '../../model/run/growth';
import { checkGrowth } from '../../model/run/growth-check';
import { describeComparison } from '../../model/run/growth-text';
import type { RunSpec } from '../../model/run/run';
import { stepNameOf } from '../../model/steps/names';
import { plural } from '../../model/units';
import { originOf } from '../../sources/native/origin';
import type { Clusters } from '../clusters/registry';
import type { TrackedRun } from '../runs/tracked-run';
import type { Whole } from '../steps/whole';
import { readWithFiles } from './gather';
import { runFileOf } from './given';
import { originAfter, sparingCorrection } from './own-file';

/** The run file of a correction. Naming the run's own script or list again is the same as naming nothing. */
function correctedFile(earlier: RunFile, source: RunFileSource): RunFile {
  const isSame = source.text === undefined && (source.file === undefined || workPathsOf(earlier).includes(source.file));
  if (isSame) return earlier.file === null ? earlier : loadRunFile(earlier.file);
  const given = runFileOf({ folder: earlier.folder, ...source });
  if (isBatchScript(given.text, given.file))
    throw badInput(
      'That is a batch script, and not the one of this run. Correct that one where it lies, and give --update no file.',
    );
  return given;
}

/** The values of a key at the top of a run file. */
function typedIn({ file, text }: RunFile, key: string) {
  const field = topKeyOf(parseYaml(text, file ?? 'run file'), key);
  return { field, values: field?.list().map((item) => item.text(`${key}: …`)) ?? [] };
}

/** The file may always have named another, since a run can be sent elsewhere when it is started. */
function checkCluster(cluster: string, earlier: RunFile, given: RunFile): void {
  const { field, values } = typedIn(given, 'cluster');
  if (!values.includes(cluster) && !isDeepStrictEqual(values, typedIn(earlier, 'cluster').values))
    field?.fail(`this run is on ${cluster}, with its folder, and cannot move. Undo that, or start a new run.`);
}

export async function readCorrection(whole: Whole, clusters: Clusters, source: RunFileSource, isReverted?: boolean) {
  const { run } = whole.first;
  const earlier = originOf(run);
  const { given, notes } = sparingCorrection(earlier, correctedFile(earlier, source), isReverted);
  checkCluster(run.cluster, earlier, given);
  const [{ specs }] = await readWithFiles(clusters, given, run.cluster);
  return {
    given,
    remarks: notes,
    specs: specs.map((spec) => ({ ...spec, ...(spec.step && { step: { ...spec.step, whole: whole.id } }) })),
  };
}

type Correction = Awaited<ReturnType<typeof readCorrection>>;

export interface StepCorrection {
  /** Undefined for a new step. */
  tracked: TrackedRun | undefined;
  spec: RunSpec;
  changes: string[];
  /** It does more than grow, so that its queued jobs are not what it would submit now. */
  changesJobs: boolean;
  /** The chunks of the values that are no longer in the file. */
  gone: Set<number>;
  /** The chunks that get other values. */
  changed: number[];
}

/** By the step's name: the chunks that the user asks to run again with this correction. `specs` have all new values. */
export type Redone = (specs: readonly RunSpec[]) => ReadonlyMap<string, ReadonlySet<number>>;

/** Each chunk of the rows that are wanted, with its row. */
function* chunksOnRows(axes: readonly Axis[], comparisons: readonly Comparison[], isWanted: (row: Row) => boolean) {
  const wanted = comparisons.map(({ rows }) => new Map(rows.filter(isWanted).map((row) => [row.inRun, row])));
  for (let chunk = wanted.some(({ size }) => size > 0) ? totalChunks(axes) : 0; chunk > 0; chunk--) {
    for (const [i, position] of positionsOf(axes, chunk).entries()) {
      const [comparison, row] = [comparisons[i], wanted[i]?.get(position)];
      if (comparison && row) yield { chunk, comparison, row };
    }
  }
}

/** The same in every step that has the row. */
const keyOf = ({ before }: Comparison, { inRun }: Row) => `${before.name}\0${rowKey(valueMembers(before), inRun ?? 0)}`;

interface Compared {
  read: RunSpec;
  tracked: TrackedRun | undefined;
  comparisons: Comparison[];
}

/** A row that has changed gets its new values if nothing rests on the old, or if the user asks to redo it. */
function takenRows(
  steps: readonly Compared[],
  redone: Redone | undefined,
): (comparison: Comparison, row: Row) => boolean {
  const [used, asked] = [new Set<string>(), new Set<string>()];
  const hasChanges = steps.some(({ comparisons }) =>
    comparisons.some(({ rows }) => rows.some((row) => row.hasChanged)),
  );
  const withAll = ({ read, tracked, comparisons }: Compared) =>
    tracked ? { ...read, axes: grownAxes(comparisons, () => true) } : read;
  const chosen = hasChanges ? redone?.(steps.map(withAll)) : undefined;
  for (const { read, tracked, comparisons } of steps) {
    if (!tracked) continue;
    for (const { chunk, comparison, row } of chunksOnRows(
      tracked.run.spec.axes,
      comparisons,
      (one) => one.hasChanged,
    )) {
      const state = stateOfCell(tracked.cellOf(chunk));
      if (state === 'done' || startedStates.includes(state)) used.add(keyOf(comparison, row));
      if (chosen?.get(stepNameOf(read))?.has(chunk)) asked.add(keyOf(comparison, row));
    }
  }
  return (comparison, row) => !used.has(keyOf(comparison, row)) || asked.has(keyOf(comparison, row));
}

/** A limit that was changed while the run went stays, unless the file changes it too. */
function keepsLimit(before: RunSpec, read: RunSpec, [earlier, given]: [RunFile, RunFile]): boolean {
  if (read.step) return read.step.typedLimit === before.step?.typedLimit;
  const typedLimit = (runFile: RunFile, { script }: RunSpec) =>
    Number(typedIn(runFile, 'maxRunning').values[0] ?? script?.throttle ?? 0);
  return typedLimit(given, read) === typedLimit(earlier, before);
}

function checkOutputs({ counts, run }: TrackedRun, read: RunSpec): void {
  const files = ({ outputs }: RunSpec) => outputs.map(({ name, file, keep }) => [name, file, keep]);
  if (!read.step?.isMerge && counts.done + counts.running > 0 && !isDeepStrictEqual(files(read), files(run.spec)))
    throw badInput('The outputs have changed, and some chunks have the old ones. Undo that, or start a new run.');
}

function checkNoneLost(whole: Whole, specs: readonly RunSpec[]): void {
  const isKept = ({ step }: RunSpec) =>
    specs.some((spec) => stepNameOf(spec) === stepNameOf({ step }) && spec.step?.isMerge === step?.isMerge);
  const lost = whole.members.find(({ run }) => !isKept(run.spec))?.run.spec;
  if (!lost) return;
  const what = lost.step
    ? `The file no longer has ${lost.step.isMerge ? 'the "mergeTo" of ' : ''}${lost.name}`
    : 'A run cannot be given steps';
  throw badInput(`${what}. Undo that${lost.step ? ' and skip its chunks' : ''}, or start a new run.`);
}

/** A merge is done again when what it merges to, or how, has changed. */
function mergesOtherwise(whole: Whole, { step }: RunSpec, specs: readonly RunSpec[]): boolean {
  const owner = step?.isMerge ? step.after[0] : undefined;
  const merged = (spec: RunSpec | undefined) => spec?.outputs.filter(({ mergeTo }) => mergeTo !== undefined);
  const read = specs.find((spec) => stepNameOf(spec) === owner);
  return owner !== undefined && !isDeepStrictEqual(merged(whole.member(owner)?.run.spec), merged(read));
}

const inStep = (spec: RunSpec, text: string) =>
  spec.step && !text.startsWith(' ') ? `${spec.step.name}: ${text}` : text;

function comparedWith(tracked: TrackedRun | undefined, read: RunSpec): Compared {
  try {
    if (tracked) checkOutputs(tracked, read);
    return { read, tracked, comparisons: tracked ? compareAxes(tracked.run.spec.axes, read.axes) : [] };
  } catch (error) {
    if (error instanceof Error) error.message = inStep(read, error.message);
    throw error;
  }
}

/** Checks a correction. `lines` say what it would change, and then what it leaves as it is. */
export function planCorrection(whole: Whole, { given, specs, remarks }: Correction, redone?: Redone) {
  checkNoneLost(whole, specs);
  const earlier = originOf(whole.first.run);
  const version = whole.first.run.version + 1;
  const compared = specs.map((read) => comparedWith(whole.member(stepNameOf(read)), read));
  const isTaken = takenRows(compared, redone);
  const keepsOld = (one: Comparison) => one.rows.some((row) => row.hasChanged && !isTaken(one, row));
  if (
    compared.some(({ tracked, read }) => !tracked && !read.step?.isMerge) &&
    compared.some((one) => one.comparisons.some(keepsOld))
  )
    throw badInput(
      'A row has changed whose chunks have run, so a new step would get other values than they had. Undo that change, or add --redo and --where for that row.',
    );
  const [ofAxes, notes] = [new Set<string>(), new Set<string>()];
  const ofSteps: string[] = [];
  let added = 0;

  const steps = compared.map(({ read, tracked, comparisons }): StepCorrection => {
    if (!tracked) {
      const changes = [`New, with ${plural(totalChunks(read.axes), 'chunk')}.`];
      ofSteps.push(...changes.map((line) => inStep(read, line)));
      added += read.step?.isMerge ? 0 : totalChunks(read.axes);
      return { tracked, spec: read, changes, changesJobs: true, gone: new Set(), changed: [] };
    }
    const before = tracked.run.spec;
    const spec = { ...read, axes: grownAxes(comparisons, isTaken) };
    checkGrowth(spec, comparisons);
    if (keepsLimit(before, read, [earlier, given])) spec.maxRunning = before.maxRunning;
    const onRows = (isWanted: (row: Row) => boolean) => [...chunksOnRows(before.axes, comparisons, isWanted)];
    const changed = onRows((row) => row.hasChanged).flatMap((one) =>
      isTaken(one.comparison, one.row) ? one.chunk : [],
    );
    if (mergesOtherwise(whole, read, specs)) changed.push(1);
    if (before.changed || changed.length > 0)
      spec.changed = [
        ...(before.changed ?? []),
        ...(changed.length > 0 ? [{ version, chunks: toRanges(changed) }] : []),
      ];

    const texts = comparisons.map((one) => describeComparison(one, (row) => isTaken(one, row), whole.id));
    const growth = totalChunks(spec.axes) - tracked.cells.length;
    const ofJobs = changesBetween(before, spec);
    const own = [...ofJobs, ...notifyChanges(before, spec)];
    const counted = growth > 0 ? [`${plural(growth, 'new chunk')}.`] : [];
    const values = texts.flatMap(({ changes }) => changes);
    for (const line of values) ofAxes.add(line);
    for (const line of texts.flatMap((text) => text.notes)) notes.add(line);
    ofSteps.push(...[...counted, ...own].map((line) => inStep(read, line)));
    added += growth;
    const gone = new Set(onRows(({ inFile }) => inFile === null).map(({ chunk }) => chunk));
    return { tracked, spec, changes: [...values, ...counted, ...own], changesJobs: ofJobs.length > 0, gone, changed };
  });
  return {
    steps,
    version,
    added,
    origin: originAfter(earlier, given),
    lines: [...ofAxes, ...ofSteps, ...notes],
    warnings: [...remarks, ...new Set(specs.flatMap(({ warnings }) => warnings ?? []))],
  };
}

export type CorrectionPlan = ReturnType<typeof planCorrection>;
