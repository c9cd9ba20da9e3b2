// Seeded fuzzing: whatever is done to a file, a parser gives a value or names the damage.
import { readdirSync, readFileSync } from 'node:fs';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Damaged } from '../../server/formats/bytes';
import { readClassic } from '../../server/formats/netcdf/classic';
import { parseNpyHeader } from '../../server/formats/npy';
import { decompress, readRds } from '../../server/formats/rds/compression';
import { fixture } from '../support/readers';

const read = (...path) => readFileSync(fixture(...path));
const rdsFiles = readdirSync(fixture('rds/files'))
  .filter((name) => !name.includes('huge'))
  .map((name) => read('rds/files', name));
const firstChunks = (sets, extension) => sets.map((set) => read('arrays', set, `chunk_0_0.${extension}`));

const parsers = {
  rds: [await Promise.all(rdsFiles.map(decompress)), readRds],
  'compressed rds': [['gzip', 'bzip2', 'xz'].map((kind) => read('rds/files', `cube-v3-${kind}.rds`)), readRds],
  npy: [
    firstChunks(['npy-c-f8', 'npy-v2-i8', 'npy-bigendian-c16'], 'npy'),
    (bytes) => parseNpyHeader(bytes, bytes.length),
  ],
  netcdf: [
    firstChunks(['nc-classic', 'nc-cdf5', 'nc-64bit-offset'], 'nc'),
    (bytes) =>
      readClassic((at, count) => Buffer.from(bytes.subarray(at, at + count)), bytes.length).variables.map((one) => [
        ...one.slabs(),
      ]),
  ],
};

test.each(Object.keys(parsers))('%s', async (name) => {
  const [samples, parse] = parsers[name];
  const edits = fc.array(fc.tuple(fc.nat(), fc.oneof(fc.constantFrom(0, 127, 255), fc.nat(255))), { maxLength: 4 });
  const runs = name.startsWith('compressed') ? 150 : 3000;
  let refused = 0;
  const holds = async (sample, changes, cut) => {
    const bytes = Buffer.from(sample.subarray(0, cut === null ? undefined : cut % sample.length));
    for (const [at, byte] of changes) bytes[at % bytes.length] = byte;
    try {
      await parse(bytes);
    } catch (error) {
      refused++;
      if (!(error instanceof Damaged)) throw error;
    }
  };
  await fc.assert(fc.asyncProperty(fc.constantFrom(...samples), edits, fc.option(fc.nat(), { freq: 2 }), holds), {
    seed: 5,
    numRuns: runs,
  });
  expect(refused).toBeGreaterThan(runs / 3);
});
