/** APT's results as one .mat: `out1`, `out2`… each a cell array with an element for every instance. */
import { readFileSync } from 'node:fs';
import { Damaged, Unsupported } from '../formats/bytes';
import { cellStart, emptyMatrix, type Matrix, matStart, readMat } from '../formats/mat';
import { badInput } from '../model/errors';
import { product, sum } from '../model/lists';
import { type Format, readEach, writeParts } from './format';

const hasObject = ({ kind, items }: Matrix): boolean => kind === 'object' || items.some(hasObject);

export const apt: Format = async (context) => {
  const { files, storage, findings, output } = context;
  const { shape, outputs } = output.cells ?? { shape: [], outputs: 0 };
  const boundary = (job: number) => Math.floor((product(shape) * job) / files.length + 0.5);
  const rowsOf = (job: number) => boundary(job) - boundary(job - 1);
  const chunks = await readEach(context, (path) => {
    const { variables, isLittle } = readMat(readFileSync(path));
    const results = variables.get('res');
    if (!results) throw new Damaged('has no variable "res"');
    if (!isLittle) throw new Unsupported('is big-endian, which cannot be merged');
    if (hasObject(results))
      throw new Unsupported('holds MATLAB objects or function handles, which only MATLAB can copy');
    const rows = results.items.length / outputs;
    const columns = Array.from({ length: outputs }, (_, i) =>
      Buffer.concat(results.items.slice(i * rows, (i + 1) * rows).map(({ raw }) => raw)),
    );
    return { rows, columns: columns.map((bytes) => ({ extent: storage.append(bytes), bytes: bytes.length })) };
  });
  for (const [job, { rows }] of chunks) {
    if (rows === rowsOf(job)) continue;
    findings.fault(job, `has ${rows} results, where its job had ${rowsOf(job)} instances`);
    chunks.delete(job);
  }
  if (chunks.size === 0) return null;

  function* parts() {
    yield matStart;
    for (let i = 0; i < outputs; i++) {
      const columns = files.map(
        (_, at) => chunks.get(at + 1)?.columns[i] ?? { extent: null, bytes: rowsOf(at + 1) * emptyMatrix.length },
      );
      const total = sum(columns.map(({ bytes }) => bytes));
      if (total > 2 ** 31)
        throw badInput(`Output ${i + 1} is larger than the 2 GB that a variable of a .mat file holds.`);
      yield cellStart(`out${i + 1}`, shape, total);
      for (const { extent, bytes } of columns)
        yield extent ? storage.bytes(extent, 0, bytes) : Buffer.alloc(bytes, emptyMatrix);
    }
  }
  return { shape, write: (path, progress) => writeParts(path, parts(), storage.size, progress) };
};
