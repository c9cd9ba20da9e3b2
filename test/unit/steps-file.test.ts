import { writeFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { readConfig } from '../../server/formats/config-file';
import { readRunFile } from '../../server/formats/run-file';
import { totalChunks, variablesOf } from '../../server/model/run/axes';
import { linkOf } from '../../server/model/steps/link';
import { schedulerNames } from '../../server/schedulers';
import { homeAt } from '../../server/system/paths';
import { scratch } from '../support/readers';

const clusters = readConfig(homeAt('/nowhere'), schedulerNames, 'clusters: {north: {}}');
const read = (text, folder = '/') => readRunFile({ file: 'run.yaml', folder, text }, clusters)[0].specs;

/** Its second step is on line 7. */
const withStep = (step) => `name: climate
axes: {lon: {size: 8, parts: 2}, year: [1994, 1995]}
steps:
  anomaly:
    command: a
    outputs: {tos: tos.rds}
  mean:
${step.replace(/^/gm, '    ')}
`;

test('a key at the top is the default of every step, and maps are added to', () => {
  const [first, second] = read(`name: x
command: a
setup: module load R
groupBy: 5
resources: {memory: 1G, time: 1h}
env: {A: 1}
axes: {n: {count: 3}}
steps:
  late: {after: early, command: b, jobs: 2, resources: {memory: 2G}, env: {B: 2}, axes: {seed: [1, 2]}}
  early:
`);
  expect(first).toMatchObject({ name: 'x/early', command: 'a', grouping: { groupBy: 5 }, fetch: 'later' });
  expect(second).toMatchObject({
    name: 'x/late',
    command: 'b',
    setup: 'module load R',
    grouping: { jobs: 2 },
    resources: { memoryBytes: 2 ** 31, timeSeconds: 3600 },
    fetch: 'live',
  });
  expect([Object.fromEntries(second.env), totalChunks(second.axes)]).toEqual([{ A: '1', B: '2' }, 6]);
});

test('`each` may name a column, whose distinct values are then the chunks', () => {
  const folder = scratch();
  writeFileSync(`${folder}/samples.csv`, 'sample,group\nC01,ctrl\nT01,drug\nC02,ctrl\n');
  const steps = '{align: {}, sort: {after: align, each: row}, sum: {after: sort, each: group}}';
  const [align, sort, sum] = read(`name: x\ncommand: a\ntable: samples.csv\nsteps: ${steps}`, folder);
  const inputs = (link, chunk) => [...link.earlier.chunksAt(link.later.keyOf(chunk))];
  expect([inputs(linkOf(align, sort), 2), inputs(linkOf(sort, sum), 1)]).toEqual([[2], [1, 3]]);
  expect(variablesOf(sum.axes, 2)).toEqual([['CHUNK_GROUP', 'drug']]);
});

test('only a step that shares no axis waits for a merge', () => {
  const specs = read(`name: x
command: a
axes: {n: {count: 3}}
resources: {account: me, queue: gpu, gpus: 1, memory: 64G}
steps:
  a: {outputs: {x: {file: x.nc, mergeTo: ~/x.nc}}, mergeResources: {time: 2h}}
  b: {after: a}
  d: {after: a.merge, command: cat ~/x.nc}
  c: {after: a, each: [], command: inputs a.merge x}`);
  expect(specs.map(({ step }) => [step.name, ...step.after].join(' '))).toEqual([
    'a',
    'a.merge a',
    'b a',
    'd a a.merge',
    'c a a.merge',
  ]);
  expect(specs[1].resources).toMatchObject({
    account: 'me',
    queue: null,
    gpus: null,
    memoryBytes: 2 ** 31,
    timeSeconds: 7200,
  });
});

test.each([
  ['after: anomly\ncommand: b', 'run.yaml:8: steps.mean.after: there is no step "anomly". Did you mean "anomaly"?'],
  ['command: b\nafter: [anomaly, mean]', 'run.yaml:9: steps.mean.after: the steps wait in a circle: mean after mean.'],
  ['command: b\nafter: anomaly, mean', 'run.yaml:9: steps.mean.after: several steps need brackets'],
  [
    'command: b\neach: [lon, yeer]',
    'run.yaml:9: steps.mean.each: there is no axis or column "yeer". Did you mean "year"?',
  ],
  ['after: anomaly.merge\ncommand: b', 'run.yaml:8: steps.mean.after: that step has no output with "mergeTo"'],
  ['after: anomaly\ncommand: inputs anomaly | b', 'name an output too. Example: inputs anomaly tos'],
  [
    'command: b\naxes: {seed: [1, 2]}\neach: lon',
    'run.yaml:10: steps.mean.each: it leaves out this step\'s own axis "seed"',
  ],
  ['after: anomaly\ncommand: b\naxes: {Year: [1994]}\neach: Year', 'CHUNK_YEAR is already set'],
  ['command: b\noutputs: {x: {file: x.npy, mergeTo: /x.csv}}', 'such chunks merge into a .npy file'],
  ['after: anomaly', 'run.yaml:7: steps.mean: "command" is missing'],
  ['command: b\ncluster: north', 'run.yaml:9: steps.mean.cluster: unknown key "cluster"'],
  [
    'after: anomaly\ncommand: |\n  cd x\n  cat $(inputs anomaly tas)',
    'run.yaml:11: steps.mean.command: inputs anomaly tas: anomaly has no output "tas". Did you mean "tos"?',
  ],
  [
    'after: anomaly\ncommand: x "$(inputs anomal tos)"',
    'run.yaml:9: steps.mean.command: inputs anomal tos: there is no step "anomal".',
  ],
  [
    'command: inputs anomaly tos | b',
    'run.yaml:8: steps.mean.command: inputs anomaly tos: this step does not wait for anomaly.',
  ],
  [
    'after: anomaly\ncommand: b\naxes: {year: [1994, 2000]}',
    'run.yaml:8: steps.mean.after: no chunk of anomaly has year=2000',
  ],
  [
    'after: anomaly\ncommand: b\naxes: {lon: {size: 9, parts: 2}}',
    'run.yaml:8: steps.mean.after: anomaly cuts the axis "lon" otherwise',
  ],
  ['after: anomaly\ncommand: b\ncombine: zip', 'run.yaml:8: steps.mean.after: axes that vary together'],
  ['after: anomaly\ncommand: b\naxes: {inputs: [a]}', 'CHUNK_INPUTS is already set by chunkwatch'],
  ['command: b\noutputs: {x: {file: x.bam, mergeTo: /x.bam}}', 'run.yaml:9: steps.mean.outputs.x.mergeTo: only .rds'],
  ['command: b\noutputs: {x: {file: x.csv, mergeTo: x.csv}}', "is not one file's whole path"],
  ['command: b\noutputs: {x: {file: x.csv, mergeTo: "/{year}.csv"}}', "is not one file's whole path"],
  ['command: b\noutputs: {x: {file: x.csv, mergeTo: /x}, y: {file: y.csv, mergeTo: /x}}', 'both be written to /x'],
])('%j is refused', (step, message) => {
  expect(() => read(withStep(step))).toThrow(message);
});

test.each([
  ['{a: {axes: {S: [x]}}, b: {after: a, axes: {s: [x]}}}', '"s" here and "S" in a are not the same axis'],
  [
    '{a: {outputs: {x: {file: x, keep: "/{n}"}}}, b: {each: [], outputs: {x: {file: x, keep: /2}}}}',
    'both be written to /2',
  ],
  [
    '{a: {outputs: {x: {file: x.nc, mergeTo: /x.nc}}}, b: {after: a, command: cat "/x.nc"}}',
    'Example: after: [a, a.merge]',
  ],
])('the steps %s are refused', (steps, message) => {
  expect(() => read(`name: x\ncommand: c\naxes: {n: {count: 2}}\nsteps: ${steps}`)).toThrow(message);
});

test('a circle of several steps is named in full', () => {
  const text = 'name: x\ncommand: a\nsteps:\n  a: {after: c}\n  b: {after: a}\n  c: {after: b}\n';
  expect(() => read(text)).toThrow('run.yaml:5: steps.b.after: the steps wait in a circle: b after a after c after b.');
});

test.each([
  'echo "inputs are ready"',
  '# inputs of this',
  "python -c '\ninputs = 3\ninputs if x'",
  'cat <<E\ninputs are ready\nE',
  'ls inputs old new',
  'inputs "$STEP" tos; inputs anomaly $OUTPUT',
  'inputs() { ls; }; inputs a b',
  'cat $CHUNK_INPUTS',
])('%j is no call of an unknown input', (command) => {
  expect(read(withStep(`after: anomaly\ncommand: ${JSON.stringify(command)}`))[1].warnings).toEqual([]);
});

test('an axis that a step lacks is warned of', () => {
  const [, { warnings }] = read(withStep('after: anomaly\neach: lon\ncommand: b $CHUNK_YEAR'));
  expect(warnings).toEqual([expect.stringMatching(/^run.yaml:10: .*\$CHUNK_YEAR is not set.*only what "each" names/)]);
});

test('a run without steps may still have an axis named inputs', () => {
  expect(variablesOf(read('name: x\ncommand: a\naxes: {inputs: [a, b]}')[0].axes, 2)).toEqual([['CHUNK_INPUTS', 'b']]);
});
