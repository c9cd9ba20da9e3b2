/** One variable across the chunks: which dimensions it gains, and where each chunk's values go. */
import { createHash } from 'node:crypto';
import { slabBytes, type VariableHead } from '../../formats/netcdf/model';
import { isNumber, numbersIn, textOf, unpacking } from '../../formats/netcdf/values';
import type { Box } from '../../model/boxes';
import { commonest, groupBy, product, sum } from '../../model/lists';
import { elementsOf, type Piece } from '../assemble';
import type { LabelledArray, MergeContext } from '../format';
import type { Placement } from '../placement';
import type { Storage } from '../storage';
import { boundsOf, type ChunkVariable } from './chunk';
import { type Encoding, encodingOf, type Needs } from './encoding';

/** An `index` is a dimension's own coordinate. Other coordinates are those that a variable names as such. */
type Role = 'index' | 'coordinate' | 'bounds' | 'data';

export interface Layout extends Placement {
  /** Of the dimensions in `shape`. */
  names: string[];
}

export interface MergedVariable
  extends Omit<LabelledArray, 'coordinatesOf'>,
    Pick<Encoding, 'type' | 'attributes' | 'dropped'> {
  name: string;
  names: string[];
  role: Role;
  /** Whose each piece is. */
  owners: number[];
  /** The attributes that it has only by being another variable's bounds, and that are not written. */
  inherited: string[];
  letters: ChunkVariable['letters'];
}

interface Part {
  chunk: number;
  /** The chunk's, in all dimensions. */
  box: Box;
  variable: ChunkVariable;
}

export function roleOf({ name, dimensions }: VariableHead, variables: readonly VariableHead[]): Role {
  if (dimensions.length === 1 && dimensions[0] === name) return 'index';
  if (variables.some((one) => boundsOf(one) === name)) return 'bounds';
  const isListed = variables.some(({ attributes }) =>
    textOf(attributes.get('coordinates')).split(/\s+/).includes(name),
  );
  return isListed ? 'coordinate' : 'data';
}

/** The bytes of a variable, once for each step along the dimensions that it is spread over. */
function repeated({ extent }: ChunkVariable, bytes: number, times: number, storage: Storage): Piece['extent'] {
  if (times === 1) return extent;
  const offset = storage.size;
  const once = storage.bytes(extent, 0, bytes);
  const atOnce = Math.max(1, Math.floor(slabBytes / bytes));
  for (let done = 0; done < times; done += atOnce)
    storage.append(Buffer.alloc(bytes * Math.min(atOnce, times - done), once));
  return { path: null, offset };
}

export class JoinedVariable {
  readonly name: string;
  private readonly digests = new Map<ChunkVariable, string>();
  private plain: Encoding | undefined;

  /** `versions` are those that have elements, by chunk. `letters` is wide enough for every chunk's text. */
  constructor(
    private readonly model: ChunkVariable,
    readonly versions: Map<number, ChunkVariable>,
    readonly role: Role,
    private readonly context: MergeContext,
    readonly letters: ChunkVariable['letters'],
  ) {
    this.name = model.name;
  }

  /** A chunk's values, in units that are the same for all chunks. Null for text. */
  valuesOf(chunk: number): number[] | null {
    const variable = this.versions.get(chunk);
    const { type, attributes } = this.comparable;
    if (!variable || !isNumber(type)) return null;
    const unpack = unpacking(type, { ...variable, type, attributes });
    return Array.from(numbersIn(this.bytesOf(variable, 0, product(variable.shape)), type), unpack);
  }

  /** A coordinate can vary along a new dimension, but not along one of the chunks' own that it lacks. */
  rejectMisplaced(layout: Layout): void {
    const { findings } = this.context;
    const firstAdded = layout.shape.length - layout.added.length;
    const lacking = this.lacking(layout);
    if (this.role !== 'index' || lacking.every((dimension) => dimension >= firstAdded)) return;
    const across = layout.names[lacking[0] ?? 0];
    const gained = lacking.filter((dimension) => dimension >= firstAdded);
    for (const twins of this.twins(this.parts(layout), layout, gained)) {
      const usual = commonest(twins, ({ variable }) => this.digestOf(variable));
      for (const { chunk, variable } of twins) {
        if (!usual || this.digestOf(variable) === this.digestOf(usual.variable)) continue;
        findings.misfit(
          chunk,
          `has other values of "${this.name}" than ${findings.named(usual.chunk)}, which lies beside it along "${across}". Give them the same "${this.name}", or join them along it`,
        );
      }
    }
  }

  merge(layout: Layout): MergedVariable {
    const { model, role, letters } = this;
    const { storage, findings } = this.context;
    const firstAdded = layout.shape.length - layout.added.length;
    const parts = this.parts(layout);
    const gained = this.gained(parts, layout);
    const own = model.dimensions.map((name) => layout.names.indexOf(name));
    const spread = gained.filter((dimension) => dimension < firstAdded);
    // The corners of a cell stay last, where CF has them.
    const corners = role === 'bounds' ? own.splice(-1) : [];
    const dimensions = [...spread, ...own, ...gained.filter((dimension) => dimension >= firstAdded), ...corners];
    const pick = (numbers: readonly number[]) => dimensions.map((dimension) => numbers[dimension] ?? 0);
    const names = dimensions.map((dimension) => layout.names[dimension] ?? '');

    const placed = this.twins(parts, layout, gained).map(([{ chunk, box, variable }]) => {
      const count = pick(box.count).map(
        (length, i) => variable.shape[model.dimensions.indexOf(names[i] ?? '')] ?? length,
      );
      return { chunk, variable, box: { start: pick(box.start), count } };
    });
    const shape = pick(layout.shape);
    const hasGaps = sum(placed.map(({ box }) => product(box.count))) < product(shape);
    const encoding = this.encoding(hasGaps, parts, (text) => findings.warnings.add(`"${this.name}" ${text}.`));
    const { type, attributes, itemSize, fill } = encoding;
    const inherited = model.inherited.filter((key) => parts.every(({ variable }) => variable.inherited.includes(key)));
    if (encoding.note && inherited.length === 0) findings.notes.add(`"${this.name}" ${encoding.note}.`);
    const varying = gained.filter(
      (dimension) => dimension < firstAdded || (role !== 'data' && !this.isAxis(layout, dimension)),
    );
    if (varying.length > 0) {
      const along = varying.map((dimension) => `"${layout.names[dimension]}"`).join(' and ');
      findings.notes.add(`"${this.name}" differs between the chunks, and so gains the dimension ${along}.`);
    }

    const pieces = placed.map(({ variable, box }): Piece => {
      const stored = encoding.storedOf(variable);
      const bytes = product(variable.shape) * (stored?.itemSize ?? itemSize);
      return { box, stored, extent: repeated(variable, bytes, product(box.count.slice(0, spread.length)), storage) };
    });
    const unpack = isNumber(type) ? unpacking(type, { ...model, type, attributes }) : null;
    return {
      name: this.name,
      title: this.name,
      type,
      attributes,
      inherited,
      dropped: encoding.dropped,
      role,
      letters,
      names,
      shape,
      itemSize,
      fill,
      pieces,
      owners: placed.map(({ chunk }) => chunk),
      isColumnMajor: false,
      split: layout.dimensionOf.map((dimension) => dimensions.indexOf(dimension)),
      valueAt: (bytes, at) =>
        unpack && isNumber(type) ? unpack(numbersIn(bytes.subarray(at, at + itemSize), type)[0] ?? 0) : Number.NaN,
    };
  }

  private get comparable(): Encoding {
    return (this.plain ??= this.encoding(
      false,
      [...this.versions.values()].map((variable) => ({ variable })),
      () => {},
    ));
  }

  private encoding(hasGaps: boolean, parts: readonly Pick<Part, 'variable'>[], warn: Needs['warn']): Encoding {
    const [first = this.model, ...others] = parts.map(({ variable }) => variable);
    const needs = { hasGaps, isCoordinate: this.role !== 'data', width: this.letters?.length ?? 1, warn };
    return encodingOf([first, ...others], needs);
  }

  private bytesOf(variable: ChunkVariable, from: number, count: number): Buffer {
    const { itemSize } = this.comparable;
    const stored = this.comparable.storedOf(variable);
    const extent = { path: null, offset: variable.extent.offset + from * (stored?.itemSize ?? itemSize) };
    return elementsOf({ extent, stored }, count, itemSize, this.context.storage);
  }

  /** Equal for equal values, however they are stored. */
  private digestOf(variable: ChunkVariable): string {
    const known = this.digests.get(variable);
    if (known) return known;
    const hash = createHash('sha1');
    const count = product(variable.shape);
    const atOnce = Math.ceil(slabBytes / this.comparable.itemSize);
    for (let from = 0; from < count; from += atOnce)
      hash.update(this.bytesOf(variable, from, Math.min(atOnce, count - from)));
    const digest = hash.digest('base64');
    this.digests.set(variable, digest);
    return digest;
  }

  /** A chunk that is empty along a joined dimension has no place for a value, unless all are. */
  private parts({ boxes, dimensionOf }: Layout): Part[] {
    const all = [...boxes].flatMap(([chunk, box]) => {
      const variable = this.versions.get(chunk);
      return variable ? { chunk, box, variable } : [];
    });
    const withPlace = all.filter(({ box }) => dimensionOf.every((dimension) => box.count[dimension] !== 0));
    return withPlace.length > 0 ? withPlace : all;
  }

  /** The joined dimensions that it does not have, in order. */
  private lacking({ names, dimensionOf }: Layout): number[] {
    return names.flatMap((name, i) => (dimensionOf.includes(i) && !this.model.dimensions.includes(name) ? i : []));
  }

  /** It is a single value in each chunk, and becomes this new dimension's coordinate. */
  private isAxis({ names }: Layout, dimension: number): boolean {
    return names[dimension] === this.name;
  }

  /** The chunks that would hold the same part of it, if it gained these dimensions. */
  private twins(parts: readonly Part[], { names }: Layout, gained: readonly number[]): [Part, ...Part[]][] {
    const dimensions = [...this.model.dimensions.map((name) => names.indexOf(name)), ...gained];
    const groups = groupBy(parts, ({ box }) => dimensions.map((dimension) => box.start[dimension]).join());
    return [...groups.values()] as [Part, ...Part[]][];
  }

  /** Data gain every new dimension. Besides that, a variable gains only those along which it differs. */
  private gained(parts: readonly Part[], layout: Layout): number[] {
    const firstAdded = layout.shape.length - layout.added.length;
    let gained = this.lacking(layout);
    for (const dimension of gained) {
      if (this.isAxis(layout, dimension) || (this.role === 'data' && dimension >= firstAdded)) continue;
      const without = gained.filter((one) => one !== dimension);
      const agree = ([first, ...others]: [Part, ...Part[]]) =>
        others.every(({ variable }) => this.digestOf(variable) === this.digestOf(first.variable));
      if (this.twins(parts, layout, without).every(agree)) gained = without;
    }
    return gained;
  }
}
