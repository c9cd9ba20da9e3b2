// The JSON Schema, as a real validator and an editor's YAML take it, beside the run file's own readers.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import Ajv from 'ajv';
import { expect, test } from 'vitest';
import { parse, stringify } from 'yaml';
import { readConfig } from '../../server/formats/config-file';
import { readRunFile } from '../../server/formats/run-file';
import { runFileSchema } from '../../server/formats/run-schema';
import { keysIn } from '../../server/model/run/keys';
import { schedulerNames } from '../../server/schedulers';
import { homeAt, packageFile } from '../../server/system/paths';

const validate = new Ajv({ strictKeywords: true }).compile(runFileSchema);
const errorsOf = (file) => (validate(file) ? [] : validate.errors);
const clusters = readConfig(homeAt(import.meta.dirname), schedulerNames, '');

/** What the readers say against it, or null. */
function complaintOf(file) {
  try {
    readRunFile({ file: null, folder: import.meta.dirname, text: stringify(file, { nullStr: '' }) }, clusters);
    return null;
  } catch (error) {
    return error.message;
  }
}

const filesIn = (folder, ending) =>
  readdirSync(packageFile(folder), { recursive: true })
    .filter((name) => name.endsWith(ending))
    .map((name) => join(folder, name));
const textOf = (path) => readFileSync(packageFile(path), 'utf8');

const smallest = { name: 'a', command: 'b' };

/** A run file that has these keys at that place. */
const fileWith = {
  top: (keys) => ({ ...smallest, ...keys }),
  step: (keys) => ({ ...smallest, steps: { x: null, y: keys } }),
  resources: (keys) => ({ ...smallest, steps: { x: { resources: keys } } }),
  retry: (keys) => ({ ...smallest, retry: keys }),
  output: (keys) => ({ ...smallest, axes: { x: 1 }, outputs: { t: { file: 't.csv', ...keys } } }),
  axis: (keys) => {
    const form = [
      { size: 4, parts: 2 },
      { from: 1, to: 2, step: 1 },
    ].find((one) => Object.keys(keys)[0] in one);
    return { ...smallest, axes: { n: { ...form, ...keys } } };
  },
  metrics: (keys) => ({ ...smallest, metrics: keys }),
  notify: (keys) => ({ ...smallest, notify: keys }),
};
const allKeys = Object.keys(fileWith).flatMap((place) => keysIn(place).map((key) => [place, key]));

test('it accepts the examples, and the run files of the manual', () => {
  const files = [...filesIn('examples', '.yaml'), ...filesIn('dev/examples', '.yaml')];
  for (const path of files) expect(errorsOf(parse(textOf(path))), path).toEqual([]);
  const blocks = ['README.md', ...filesIn('docs', '.md')]
    .flatMap((path) => [...textOf(path).matchAll(/^```yaml.*\n([^]*?)^```/gm)])
    .map(([, text]) => parse(text))
    .filter((block) => !block.clusters);
  // Many show only a few keys.
  for (const block of blocks) expect(errorsOf({ ...smallest, ...block }), stringify(block)).toEqual([]);
  expect(Math.min(files.length, blocks.length)).toBeGreaterThan(5);
});

test.each([
  'script: job.sbatch',
  'script: north:job.sbatch\nargs: [1994, true]',
  'lines: |\n  echo 1\n  echo 2',
  'name: 007\ncommand: true\nfetch: Later\nretry: {learn: "False", exit: 0, memory: 8G}\nenv: {A: , B: 1.10}',
  'name: a\ncommand: b\naxes: {n: [1, 2], m: 4G}\nresources: {cores: "{n}", memory: "{m}", time: 12:00:00, hosts: n1}',
  'name: a\nsteps:\n  x: &x {command: b, resources: &r {cores: 2}}\n  y: {<<: *x, after: x, resources: {<<: [*r], gpus: 0}}',
])('it accepts %j', (text) => {
  for (const merge of [true, false]) expect(errorsOf(parse(text, { merge }))).toEqual([]);
});

test('for every key, it accepts the forms that the readers do, and refuses those that they cannot read', () => {
  const single = [null, 'x', '4G', '1h', 'zip', 'LIVE', 'e3sm-io', 'off', true, 'False', 0, 2, '2', 0.5];
  const forms = [...single, [], ['x'], ['4G'], ['1h'], [2], ['-x'], [['x']], {}, { x: '(.)' }, { x: [2] }, { x: null }];
  for (const [place, key] of allKeys) {
    for (const file of forms.map((form) => fileWith[place]({ [key]: form }))) {
      const complaint = complaintOf(file);
      if (complaint === null) expect(errorsOf(file), stringify(file)).toEqual([]);
      else if (/: expected |unknown (?:key|value)/.test(complaint)) expect(validate(file), complaint).toBe(false);
    }
  }
});

test('a mistyped key is refused at every depth, and the readers suggest the right one', () => {
  for (const [place, key] of allKeys) {
    const typos = [key[1] + key[0] + key.slice(2), key.slice(0, -2) + key.at(-1) + key.at(-2), key.toUpperCase()];
    for (const typo of typos.filter((one) => one !== key)) {
      const file = fileWith[place]({ [typo]: 1 });
      expect(errorsOf(file).map(({ params }) => params.additionalProperty)).toContain(typo);
      expect(complaintOf(file)).toContain(`Did you mean "${key}"?`);
    }
  }
});

test.each([{ name: 'a' }, { command: 'b' }, fileWith.resources({ time: 90 }), fileWith.top({ memory: '4G' })])(
  'like the readers, it refuses %j',
  (file) => expect([validate(file), complaintOf(file)]).toEqual([false, expect.any(String)]),
);

test('every key has a description', () => {
  for (const [place, key] of allKeys) {
    const { properties } = runFileSchema.definitions[place] ?? runFileSchema;
    expect(properties[key].description).toMatch(/^\w.+\.$/);
  }
});
