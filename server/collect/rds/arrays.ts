/** R arrays, joined by the names of their dimensions. */
import { numberAt } from '../../formats/bytes';
import { naInteger, namesOf, type RValue, rNull, rStrings, stringsOf, withNames } from '../../formats/rds/value';
import { fileStart } from '../../formats/rds/write';
import { product } from '../../model/lists';
import { axisLabels } from '../../model/run/axes';
import { hasHoles, type Piece } from '../assemble';
import { type Findings, keepAlike } from '../findings';
import { type Joined, type LabelledArray, type MergeContext, writeParts } from '../format';
import { type Placement, place, reversed, takeEmpty } from '../placement';
import type { RdsArray, RdsUnpacker } from './chunk';
import { numberTypes, reconcile, vectorParts } from './vectors';

/** A dimension is labelled if any chunk labels it. A chunk whose labels clash with earlier ones is taken out. */
function joinedLabels(chunks: Map<number, RdsArray>, { shape, added, boxes }: Placement, findings: Findings): RValue[] {
  const own = shape.slice(0, shape.length - added.length).map((length, dimension) => {
    if (![...boxes.keys()].some((chunk) => chunks.get(chunk)?.labels[dimension])) return rNull;
    const labels = Array<string | null | undefined>(length);
    for (const [chunk, { start }] of boxes) {
      const from = start[dimension] ?? 0;
      const mine = chunks.get(chunk)?.labels[dimension] ?? [];
      const clash = mine.findIndex((label, i) => labels[from + i] !== undefined && labels[from + i] !== label);
      if (clash < 0) mine.forEach((label, i) => (labels[from + i] = label));
      else {
        findings.misfit(
          chunk,
          `has the label "${mine[clash]}" in its dimnames, where others have "${labels[from + clash]}". Give every chunk the same labels in the same order, or join them along dimension ${dimension}`,
        );
      }
    }
    return rStrings(Array.from(labels, (label) => label ?? null));
  });
  findings.prune(boxes);
  const valued = added.map((axis) => (axis.kind === 'count' ? rNull : rStrings(axisLabels(axis))));
  return [...own, ...valued];
}

/** `dim` and `dimnames`, named as the chunks name them; or, for a plain vector, `names`. */
function shapeAttributes(usual: RdsArray, names: (string | null)[], labels: RValue[], { shape, added }: Placement) {
  const named = (value: RValue) =>
    names.some(Boolean)
      ? withNames(
          value,
          names.map((name) => name ?? ''),
        )
      : value;
  const attributes = new Map<string, RValue>();
  const isLabelled = labels.some((one) => one !== rNull);
  if (usual.attributes.has('dim') || added.length > 0) {
    const dim: RValue = { type: 'integer', values: Int32Array.from(shape) };
    const namesLabels = namesOf(usual.attributes.get('dimnames'));
    attributes.set('dim', namesOf(usual.attributes.get('dim')) || !namesLabels || !isLabelled ? named(dim) : dim);
    const list: RValue = { type: 'list', values: labels };
    if (isLabelled) attributes.set('dimnames', namesLabels || added.length > 0 ? named(list) : list);
  } else if (isLabelled && labels[0]) attributes.set('names', labels[0]);
  return attributes;
}

/** `nothing` are the chunks that saved NULL. */
export function joinArrays(
  chunks: Map<number, RdsArray>,
  nothing: readonly number[],
  unpacker: RdsUnpacker,
  context: MergeContext,
): Joined | null {
  const { axes, output, storage, findings } = context;
  const empty = [...nothing, ...takeEmpty(chunks, ({ length }) => length === 0)];
  keepAlike(
    chunks,
    findings,
    ({ names }) => [`the dimensions (${names.map((name) => name ?? '?').join(', ')})`],
    'Give every chunk the same dimensions in the same order; drop = FALSE keeps one of length 1',
  );
  const vector = reconcile(chunks, context);
  findings.prune(chunks);
  const [usual] = chunks.values();
  if (!usual) return null;

  // A lone number has no dimension of its own, unless one is asked for.
  const isScalar =
    !usual.attributes.has('dim') &&
    axes.length > 0 &&
    Object.keys(output.along).length === 0 &&
    [...chunks.values()].every(({ length }) => length === 1);
  const ownNames = isScalar ? [] : usual.names;
  const shapes = new Map([...chunks].map(([chunk, { shape }]) => [chunk, isScalar ? [] : shape]));
  const placement = place(
    { axes, along: output.along, names: ownNames, shapes, empty, ragged: true, isEvenSplit: output.bare },
    findings,
  );
  const { shape, boxes, dimensionOf, spanOf } = placement;
  const names = [...ownNames, ...placement.added.map(({ name }) => name)];
  const isBare = output.bare && context.files.length > 1;
  const labels = isBare ? [] : joinedLabels(chunks, placement, findings);
  const attributes = shapeAttributes(usual, names, labels, placement);
  if (!isBare) {
    for (const [name, value] of vector.attributes) attributes.set(name, value);
    findings.noteDropped(vector.dropped);
  }

  const { type, itemSize, fill } = vector;
  // The package bit64 keeps whole numbers in the bits of doubles.
  const isInteger64 = type === 'double' && stringsOf(vector.attributes.get('class'))?.includes('integer64');
  const array: LabelledArray = {
    shape: shape.toReversed(),
    itemSize,
    fill,
    pieces: [...boxes].flatMap(([chunk, box]): Piece[] => {
      const elements = vector.elementsOf(chunk);
      return elements ? [{ box: reversed(box), ...elements }] : [];
    }),
    title: type === 'complex' ? `${output.name}, real part` : output.name,
    names: names.toReversed(),
    split: dimensionOf.map((dimension) => shape.length - 1 - dimension),
    isColumnMajor: true,
    firstIndex: 1,
    valueAt(bytes, at) {
      if (itemSize >= 8 && !isInteger64) return bytes.readDoubleBE(at);
      const value = numberAt(bytes, at, 'i', itemSize, false);
      return value === (isInteger64 ? -(2 ** 63) : naInteger) ? Number.NaN : value;
    },
    coordinatesOf(dimension) {
      const own = stringsOf(labels.at(-1 - dimension));
      return own && { labelAt: (index) => own[index] ?? null };
    },
  };
  if (type === 'raw' && hasHoles(array)) findings.warnings.add('Raw bytes have no NA, so the gaps hold zeros.');
  function* parts() {
    yield fileStart;
    yield* vectorParts({ ...array, type, attributes }, unpacker, storage);
  }
  return {
    shape,
    drawn: numberTypes.includes(type) ? { arrays: [array], spanOf } : undefined,
    write: (path, progress) => writeParts(path, parts(), product(shape) * itemSize, progress),
  };
}
