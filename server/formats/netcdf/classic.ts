/** The classic formats: CDF-1, CDF-2 (64-bit offsets) and CDF-5 (64-bit data). */
import { product, sum } from '../../model/lists';
import { Cursor, cutShort, Damaged, swapped, WrongFormat } from '../bytes';
import { type Attribute, fixedTypes, type NetCdf, sizeOf, slabBytes } from './model';

const maxHeaderBytes = 16 * 1024 ** 2;
const padded = (bytes: number) => 4 * Math.ceil(bytes / 4);
const damaged = () => new Damaged('has a damaged header');

function parseHeader(head: Buffer) {
  const version = head[3];
  if (version !== 1 && version !== 2 && version !== 5) throw new WrongFormat('is no NetCDF file');
  const cursor = new Cursor(head, 4);
  const word = () => cursor.int32() >>> 0;
  const long = () => word() * 2 ** 32 + word();
  const count = version === 5 ? long : word;
  const bytes = (length: number) => cursor.take(padded(length)).subarray(0, length);
  const name = () => bytes(count()).toString();
  const type = () => {
    const known = fixedTypes[word() - 1];
    if (known) return known;
    throw damaged();
  };
  const many = <Item>(length: number, read: () => Item) => {
    if (length > cursor.left) throw cutShort();
    return Array.from({ length }, read);
  };
  const list = <Item>(tag: number, read: () => Item) => {
    const found = word();
    const length = count();
    if (found !== (length === 0 ? found : tag)) throw damaged();
    return many(length, read);
  };
  const attribute = (): [string, Attribute] => {
    const key = name();
    const kind = type();
    return [key, { type: kind, bytes: swapped(Buffer.from(bytes(count() * sizeOf(kind))), sizeOf(kind)) }];
  };
  const attributes = () => new Map(list(12, attribute));

  const records = count();
  const dimensions = list(10, () => [name(), count()] as const).map(([key, length]) => ({
    name: key,
    length: length || records,
    unlimited: length === 0,
  }));
  const dimension = () => {
    const known = dimensions[count()];
    if (known) return known;
    throw damaged();
  };
  return {
    records,
    dimensions,
    attributes: attributes(),
    variables: list(11, () => ({
      name: name(),
      along: many(count(), dimension),
      attributes: attributes(),
      type: type(),
      // The stored size overflows for large variables, so it is worked out from the shape.
      storedSize: count(),
      begin: version === 1 ? word() : long(),
    })),
  };
}

/** `read` gives bytes of a file that has `size` of them. */
export function readClassic(read: (position: number, count: number) => Buffer, size: number): NetCdf {
  let header: ReturnType<typeof parseHeader>;
  try {
    header = parseHeader(read(0, Math.min(size, 65_536)));
  } catch {
    header = parseHeader(read(0, Math.min(size, maxHeaderBytes)));
  }
  const { records, dimensions, attributes } = header;
  const laidOut = header.variables.map((variable) => {
    const isRecord = variable.along[0]?.unlimited === true;
    return {
      ...variable,
      isRecord,
      bytes: sizeOf(variable.type) * product(variable.along.slice(Number(isRecord)).map(({ length }) => length)),
    };
  });
  const inRecord = laidOut.filter(({ isRecord }) => isRecord).map(({ bytes }) => bytes);
  // A lone record variable has no padding.
  const recordBytes = sum(inRecord.length === 1 ? inRecord : inRecord.map(padded));
  const variables = laidOut.map(({ name, type, along, begin, bytes, isRecord, ...rest }) => {
    const repeats = bytes === 0 ? 0 : isRecord ? records : 1;
    if (repeats > 0 && !(begin + (repeats - 1) * recordBytes + bytes <= size)) throw cutShort();
    function* slabs() {
      for (let record = 0; record < repeats; record++) {
        for (let from = 0; from < bytes; from += slabBytes) {
          yield swapped(read(begin + record * recordBytes + from, Math.min(slabBytes, bytes - from)), sizeOf(type));
        }
      }
    }
    const shape = along.map(({ length }) => length);
    return { name, type, attributes: rest.attributes, dimensions: along.map((one) => one.name), shape, slabs };
  });
  return { dimensions, attributes, variables };
}
