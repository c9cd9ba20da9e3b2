/** NetCDF chunks of any kind, joined by the names of their dimensions into one NetCDF-4 file. */
import type { Dimension } from '../../formats/netcdf/model';
import { badInput } from '../../model/errors';
import { commonest, groupBy } from '../../model/lists';
import { type Axis, axisLength } from '../../model/run/axes';
import { contentOf } from '../content';
import { keepAlike } from '../findings';
import { type Format, readEach, type MergeContext } from '../format';
import { givenFor, joinedDimension, place, takeEmpty } from '../placement';
import { type Chunk, type ChunkVariable, foldText, unpackNetCdf } from './chunk';
import { checkOrder, estimateDates, renameDimensions, stepsBetween } from './coordinates';
import { meaningOf, sharedAttributes } from './encoding';
import { drawnArrays } from './labels';
import { JoinedVariable, type Layout, roleOf } from './variable';
import { writeMerged } from './write';

const namesIn = ({ dimensions }: Chunk) => dimensions.map(({ name }) => name);

/** What each axis is joined along, by name. An axis that is joined along a single value takes that value's name. */
function joinings({ axes, output }: MergeContext, usual: Chunk) {
  const names = namesIn(usual);
  const along: Record<string, string> = {};
  const renamed = axes.map((axis): Axis => {
    const given = givenFor(axis, output.along) ?? axis.name;
    if (!names.includes(given) && usual.variables.some(({ name, shape }) => name === given && shape.length === 0))
      return { kind: 'count', name: given, count: axisLength(axis) };
    const dimension = names[joinedDimension(axis, { along: output.along, names }) ?? -1];
    if (dimension !== undefined) along[axis.name] = dimension;
    return axis;
  });
  return { axes: renamed, along };
}

/** Gives each text variable the widest dimension that any chunk has for its letters. */
function widestLetters(versionsByName: ReadonlyMap<string, ReadonlyMap<number, ChunkVariable>>) {
  const widest = [...versionsByName].flatMap(([name, versions]) => {
    const [letters] = [...versions.values()].flatMap((one) => one.letters ?? []).sort((a, b) => b.length - a.length);
    return letters ? { name, letters } : [];
  });
  const sharing = groupBy(widest, ({ letters }) => letters.name);
  const lengthOf = (dimension: string) =>
    Math.max(...(sharing.get(dimension) ?? []).map(({ letters }) => letters.length));
  return new Map(widest.map(({ name, letters }) => [name, { name: letters.name, length: lengthOf(letters.name) }]));
}

/** Takes out the chunks whose variables are others than most have, or mean something else. */
function alikeVariables(
  chunks: Map<number, Chunk>,
  layoutNames: readonly string[],
  context: MergeContext,
): JoinedVariable[] {
  const { findings } = context;
  const usual = keepAlike(
    chunks,
    findings,
    ({ variables }) => variables.map(({ name, dimensions }) => `the variable ${name}(${dimensions.join(', ')})`),
    'Write the same variables in every chunk, with their dimensions in the same order',
  );
  const models = usual?.variables ?? [];
  // One with no elements says nothing of its type: xarray writes an empty list of names as floats.
  const byName = new Map(models.map(({ name }) => [name, new Map<number, ChunkVariable>()]));
  for (const [chunk, { variables }] of chunks)
    for (const variable of variables) if (!variable.shape.includes(0)) byName.get(variable.name)?.set(chunk, variable);
  for (const versions of byName.values())
    keepAlike(versions, findings, meaningOf, 'Convert them to one before writing');
  for (const versions of [chunks, ...byName.values()]) findings.prune(versions);
  const letters = widestLetters(byName);
  return models.map((model) => {
    const versions = byName.get(model.name) ?? new Map<number, ChunkVariable>();
    const isAxis = model.dimensions.length === 0 && layoutNames.includes(model.name);
    const role = isAxis ? 'index' : roleOf(model, models);
    return new JoinedVariable(model, versions, role, context, letters.get(model.name) ?? model.letters);
  });
}

/** In the chunks' order, and then the new ones. */
function dimensionsOf(usual: Chunk, { names, shape }: Layout, variables: readonly JoinedVariable[]): Dimension[] {
  const lengths = new Map(names.map((name, i) => [name, shape[i] ?? 0]));
  for (const { letters } of variables) if (letters) lengths.set(letters.name, letters.length);
  return [...new Set([...namesIn(usual), ...lengths.keys()])].flatMap((name) => {
    const length = lengths.get(name);
    const unlimited = usual.dimensions.some((one) => one.name === name && one.unlimited);
    return length === undefined ? [] : { name, length, unlimited };
  });
}

export const netcdf: Format = async (context) => {
  const { storage, findings } = context;
  const numbered = new Map([['', 0]]);
  const chunks = await readEach(context, (path) => unpackNetCdf(path, storage, numbered));
  const empty = takeEmpty(chunks, ({ variables }) => variables.length === 0);
  const typical = commonest(chunks.values(), (chunk) => chunk.variables.map(({ name }) => name).join());
  if (!typical) return null;
  const { axes, along } = joinings(context, typical);
  const joined = Object.values(along);
  for (const chunk of chunks.values()) foldText(chunk, joined);
  const ownNamesOf = (chunk: Chunk) =>
    namesIn(chunk).filter((name) => !chunk.variables.some(({ letters }) => letters?.name === name));
  keepAlike(
    chunks,
    findings,
    (chunk) => ownNamesOf(chunk).map((name) => `the dimension "${name}"`),
    'Give every chunk the same dimensions',
  );
  const variables = alikeVariables(
    chunks,
    axes.map(({ name }) => name),
    context,
  );
  const [usual] = chunks.values();
  if (!usual) return null;

  const ownNames = ownNamesOf(usual);
  const lengthIn = ({ dimensions }: Chunk, name: string) => dimensions.find((one) => one.name === name)?.length ?? 0;
  const shapes = new Map([...chunks].map(([index, chunk]) => [index, ownNames.map((name) => lengthIn(chunk, name))]));
  const spacings = new Map<number, ReturnType<typeof stepsBetween> | undefined>();
  const lengthBetween = (dimension: number, before: number, after: number) => {
    const index = variables.find(({ name, role }) => role === 'index' && name === ownNames[dimension]);
    if (!spacings.has(dimension)) spacings.set(dimension, index && stepsBetween(index));
    return spacings.get(dimension)?.(before, after) ?? null;
  };
  const placement = place({ axes, along, names: ownNames, shapes, empty, lengthBetween }, findings);
  const layout = { ...placement, names: [...ownNames, ...placement.added.map(({ name }) => name)] };
  const isTaken = (name: string) => variables.some((one) => one.name === name && one.role !== 'index');
  const unfit = placement.added.find(
    ({ name }) => name.includes('/') || namesIn(usual).includes(name) || isTaken(name),
  );
  if (unfit)
    throw badInput(
      `the axis "${unfit.name}" cannot be the name of a new dimension. Rename it, or join it with "along".`,
    );
  for (const variable of variables) variable.rejectMisplaced(layout);
  findings.prune(layout.boxes);
  findings.prune(chunks);

  const strings = [...numbered.keys()];
  const exact = variables.map((variable) => variable.merge(layout));
  for (const one of exact) if (one.role === 'index' && one.names.length === 1) checkOrder(one, strings, context);
  const merged = exact.map((one) => estimateDates(one, context));
  const { attributes, dropped } = sharedAttributes([...chunks.values()].map((chunk) => chunk.attributes));
  findings.noteDropped([...dropped, ...merged.flatMap((one) => one.dropped.map((key) => `${one.name}:${key}`))]);
  const file = {
    dimensions: dimensionsOf(usual, layout, variables),
    attributes,
    variables: merged,
    labelled: placement.added.filter(({ name }) => !merged.some((one) => one.name === name)),
    renamed: renameDimensions(merged, layout.names, context),
    strings,
  };
  // Without the dates that are estimated.
  const arrays = drawnArrays(exact, placement.added, strings, context);
  return {
    shape: arrays[0]?.shape ?? null,
    drawn: { arrays, spanOf: placement.spanOf },
    write: (path, progress) => {
      writeMerged(path, file, storage, progress);
      return contentOf(path);
    },
  };
};
