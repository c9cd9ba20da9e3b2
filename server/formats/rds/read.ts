/** Reads what `saveRDS` writes, once it is decompressed: versions 2 and 3, binary or text. */
import { cutShort, Damaged, Unsupported, WrongFormat } from '../bytes';
import { expand } from './altrep';
import { BinaryInput, type Input, TextInput } from './input';
import { type FixedType, itemSizes, type RKind, type RValue, rNull, vectorTypes } from './value';

const maxDepth = 500;
const maxExpanded = 50_000_000;

const hasAttributes = 1 << 9;
const hasTag = 1 << 10;
/** The types of R's objects, and from 238 on the marks that only its serialisation has (serialize.c). */
const codes = {
  symbol: 1,
  list: 2,
  closure: 3,
  environment: 4,
  promise: 5,
  call: 6,
  special: 7,
  builtin: 8,
  string: 9,
  dots: 17,
  byteCode: 21,
  externalPointer: 22,
  weakReference: 23,
  s4: 25,
  compact: 238,
  attributedList: 239,
  attributedCall: 240,
  baseEnvironment: 241,
  emptyEnvironment: 242,
  repeatRef: 243,
  repeatDef: 244,
  persistent: 247,
  package: 248,
  namespace: 249,
  baseNamespace: 250,
  missingArgument: 251,
  unbound: 252,
  globalEnvironment: 253,
  null: 254,
  reference: 255,
};
const consCodes = [codes.list, codes.closure, codes.promise, codes.call, codes.dots];
const typeNames = new Map(
  Object.entries(vectorTypes).map(([name, code]) => [code as number, name as keyof typeof vectorTypes]),
);

const other = (name: string): RValue => ({ type: 'other', name });
const emptyEnvironment = (): RKind<'environment'> => ({ type: 'environment', bindings: new Map() });

function tagged(list: RValue): [string, RValue][] {
  return list.type === 'pairlist' ? list.values.map((value, i) => [list.tags[i] ?? '', value]) : [];
}

function lengthOf(input: Input): number {
  const length = input.int32();
  return length === -1 ? (input.int32() >>> 0) * 2 ** 32 + (input.int32() >>> 0) : length;
}

class Reader {
  private readonly references: RValue[] = [];
  private depth = 0;
  private expanded = 0;

  constructor(private readonly input: Input) {}

  item(flags = this.input.int32()): RValue {
    return this.deeper(() => this.body(flags));
  }

  private deeper<Result>(read: () => Result): Result {
    if (++this.depth > maxDepth) throw new Unsupported(`is nested more than ${maxDepth} deep`);
    const result = read();
    this.depth--;
    return result;
  }

  private many<Item>(count: number, read: () => Item): Item[] {
    if (!(count >= 0 && count <= this.input.left)) throw cutShort();
    const items: Item[] = [];
    while (items.length < count) items.push(read());
    return items;
  }

  private string(flags = this.input.int32()): string | null {
    if ((flags & 255) !== codes.string) throw new Damaged('is damaged where a string should be');
    const length = this.input.int32();
    const isLatin1 = (flags >> 12) & 4;
    return length === -1 ? null : this.input.text(length).toString(isLatin1 ? 'latin1' : 'utf8');
  }

  private remember<Value extends RValue>(value: Value): Value {
    this.references.push(value);
    return value;
  }

  private attributed(value: RValue, isPresent: number | boolean): RValue {
    const attributes = isPresent ? tagged(this.item()) : [];
    if (attributes.length > 0) value.attributes = new Map(attributes);
    return value;
  }

  private body(flags: number): RValue {
    const { input } = this;
    const code = flags & 255;
    const vector = typeNames.get(code);
    if (vector) return this.attributed(this.vector(vector, lengthOf(input)), flags & hasAttributes);
    if (consCodes.includes(code)) return this.cells(flags);
    switch (code) {
      case codes.null:
        return rNull;
      case codes.missingArgument:
      case codes.unbound:
        return { type: 'symbol', name: '' };
      case codes.baseEnvironment:
      case codes.emptyEnvironment:
      case codes.baseNamespace:
      case codes.globalEnvironment:
        return emptyEnvironment();
      case codes.reference: {
        const known = this.references[(flags >>> 8 || input.int32()) - 1];
        if (known) return known;
        throw new Damaged('refers to an object that it lacks');
      }
      case codes.persistent:
      case codes.package:
      case codes.namespace:
        // Only its name is stored.
        input.int32();
        this.many(input.int32(), () => this.string());
        return this.remember(emptyEnvironment());
      case codes.compact:
        return this.compact();
      case codes.symbol:
        return this.remember({ type: 'symbol', name: this.string() ?? 'NA' });
      case codes.string:
        return { type: 'character', values: [this.string(flags)] };
      case codes.environment:
        return this.environment();
      default:
        return this.attributed(this.opaque(code), flags & hasAttributes);
    }
  }

  private opaque(code: number): RValue {
    if (code === codes.s4) return other('S4');
    if (code === codes.weakReference) return this.remember(other('weakref'));
    if (code === codes.special || code === codes.builtin) {
      this.input.text(this.input.int32());
      return other(code === codes.special ? 'special' : 'builtin');
    }
    if (code === codes.externalPointer) {
      const pointer = this.remember(other('externalptr'));
      this.many(2, () => this.item());
      return pointer;
    }
    if (code !== codes.byteCode) throw new Damaged('is damaged, or is no RDS file');
    this.input.int32();
    this.byteCode();
    return other('bytecode');
  }

  private vector(type: keyof typeof vectorTypes, length: number): RValue {
    const { input } = this;
    if (type === 'logical' || type === 'integer') return { type, values: input.integers(length) };
    if (type === 'double' || type === 'complex')
      return { type, values: input.doubles(type === 'complex' ? 2 * length : length) };
    if (type === 'raw') return { type, values: input.raw(length) };
    if (type === 'character') return { type, values: this.many(length, () => this.string()) };
    return { type, values: this.many(length, () => this.item()) };
  }

  /** In a loop, since a long pairlist is not a deep one. */
  private cells(first: number): RValue {
    const list: RKind<'pairlist'> = { type: 'pairlist', values: [], tags: [] };
    let flags = first;
    do {
      this.attributed(list.values.length === 0 ? list : other(''), flags & hasAttributes);
      const tag = flags & hasTag ? this.item() : null;
      list.tags.push(tag?.type === 'symbol' ? tag.name : null);
      list.values.push(this.item());
      flags = this.input.int32();
    } while ((flags & 255) === codes.list && [codes.list, codes.call, codes.dots].includes(first & 255));
    const last = this.item(flags);
    if ((first & 255) === codes.promise) return list.values[0] ?? rNull;
    if ((first & 255) !== codes.list)
      return { ...other((first & 255) === codes.closure ? 'closure' : 'language'), attributes: list.attributes };
    if (last !== rNull) list.values.push(last);
    return list;
  }

  private environment(): RValue {
    this.input.int32();
    const environment = this.remember(emptyEnvironment());
    const [, frame = rNull, table] = this.many(3, () => this.item());
    for (const [name, value] of [frame, ...(table?.type === 'list' ? table.values : [])].flatMap(tagged))
      environment.bindings.set(name, value);
    return this.attributed(environment, true);
  }

  private compact(): RValue {
    const [kind] = tagged(this.item()).map(([, value]) => (value.type === 'symbol' ? value.name : ''));
    const value = expand(kind ?? '', this.item(), (elements) => {
      this.expanded += elements;
      if (!(Number.isInteger(elements) && elements >= 0 && this.expanded <= maxExpanded)) {
        throw new Unsupported('has compact sequences of more than 50 million elements');
      }
    });
    return this.attributed(value, true);
  }

  /** Byte code does not state its length, so it must be parsed in order to be skipped. */
  private byteCode(): void {
    this.deeper(() => {
      this.item();
      this.many(this.input.int32(), () => {
        const code = this.input.int32();
        if (code === codes.byteCode) this.byteCode();
        else this.compiledCall(code);
      });
    });
  }

  private compiledCall(first: number): void {
    for (let code = first; ; code = this.input.int32()) {
      if (code === codes.repeatRef) return void this.input.int32();
      if (code === codes.repeatDef) code = this.input.integers(2)[1] ?? 0;
      const isAttributed = code === codes.attributedCall || code === codes.attributedList;
      if (!isAttributed && code !== codes.call && code !== codes.list) return void this.item();
      this.many(isAttributed ? 2 : 1, () => this.item());
      this.deeper(() => this.compiledCall(this.input.int32()));
    }
  }
}

function open(bytes: Buffer): Input {
  const format = bytes.toString('latin1', 0, 2);
  if (format === 'RD') throw new Unsupported('was written by save(), and not by saveRDS()');
  if (!/^(?:X\n|A[\r\n])/.test(format)) throw bytes.length < 2 ? cutShort() : new WrongFormat('is no RDS file');
  const input = format === 'X\n' ? new BinaryInput(bytes, 2) : new TextInput(bytes);
  const [version] = input.integers(3);
  if (version === 3) input.text(input.int32());
  else if (version !== 2) throw new Damaged(`is of version ${version} of the RDS format`);
  return input;
}

export const parseRds = (bytes: Buffer): RValue => new Reader(open(bytes)).item();

/** A vector of numbers whose elements stay in the file, big-endian. */
export interface Payload {
  type: FixedType;
  length: number;
  offset: number;
  attributes: Map<string, RValue>;
}

/** Null for any other kind of object. `read` gives bytes of the decompressed file, which has `size` of them. */
export function findPayload(read: (position: number, count: number) => Buffer, size: number): Payload | null {
  const head = read(0, Math.min(size, 256));
  const input = head[0] === 'A'.charCodeAt(0) ? null : open(head);
  if (!(input instanceof BinaryInput)) return null;
  const flags = input.int32();
  const type = typeNames.get(flags & 255);
  if (!type || !(type in itemSizes)) return null;
  const length = lengthOf(input);
  const end = input.at + length * itemSizes[type as FixedType];
  if (length < 0 || end > size) throw cutShort();
  const attributes = flags & hasAttributes ? tagged(new Reader(new BinaryInput(read(end, size - end))).item()) : [];
  return { type: type as FixedType, length, offset: input.at, attributes: new Map(attributes) };
}
