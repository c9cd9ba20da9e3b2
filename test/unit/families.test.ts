import { describe, expect, test } from 'vitest';
import { familiesOf } from '../../server/model/cluster/families';

const hour = 3_600_000;
const range = (from, to) => Array.from({ length: to - from + 1 }, (_, i) => from + i);
const submitted = (names, pauseMs = 200, from = 0) =>
  names.map((name, i) => ({ name, submittedAt: from + i * pauseMs }));
const cross = (a, b, name) => a.flatMap((x) => b.map((y) => name(x, y)));
const tissues = ['liver', 'brain', 'lung', 'skin', 'gut', 'bone'];
const folded = (jobs) => Object.fromEntries(familiesOf(jobs).map(({ pattern, jobs }) => [pattern, jobs.length]));

describe('the jobs of one loop are one family', () => {
  test.each([
    ['reg_{region}_{year}', cross(['north', 'south'], range(1994, 1998), (a, b) => `reg_${a}_${b}`)],
    ['reg_{a}_{year}', cross(['alps', 'andes'], [1994, 1995], (a, b) => `reg_${a}_${b}`)],
    ['sim_{n}', ['sim_001', 'sim_002', 'sim_010']],
    ['era5_{date}', ['era5_199401', 'era5_199402', 'era5_199403']],
    ['tos-{season}-{year}', cross(['DJF', 'JJA'], [2001, 2002], (a, b) => `tos-${a}-${b}`)],
    ['fit_lr{lr}_seed{seed}', cross(['0.1', '0.01', '1e-3'], [1, 2], (a, b) => `fit_lr${a}_seed${b}`)],
    ['fit_depth_{depth}_fold={fold}', cross([2, 4], [1, 2], (a, b) => `fit_depth_${a}_fold=${b}`)],
    ['call.chr{chr}.sh', ['call.chr1.sh', 'call.chr2.sh', 'call.chr22.sh']],
    ['box_{n}_{m}', cross([1, 2], [1, 2], (a, b) => `box_${a}_${b}`)],
    ['align_{a}', ['align_liver', 'align_brain', 'align_C01', 'align_3fa9c', 'align_lung', 'align_skin']],
    ['{a}_align', tissues.map((tissue) => `${tissue}_align`)],
    ['fit_{a}_{b}', cross(['svm', 'tree'], ['iris', 'wine'], (a, b) => `fit_${a}_${b}`)],
    ['nf-ALIGN_({align})', ['nf-ALIGN_(1)', 'nf-ALIGN_(2)', 'nf-ALIGN_(3)']],
    ['größe_{n}', ['größe_1', 'größe_2', 'größe_3']],
    ['snakejob.{rule}.*.sh', ['snakejob.bwa_map.3.sh', 'snakejob.bwa_map.4.sh', 'snakejob.sort.1.sh']],
    ['submitit', ['submitit', 'submitit', 'submitit']],
    ['wrap', ['wrap', 'wrap', 'wrap']],
  ])('%s', (pattern, names) => {
    expect(folded(submitted(names))).toEqual({ [pattern]: names.length });
    expect(folded(submitted(names).reverse())).toEqual({ [pattern]: names.length });
  });
});

describe('unrelated jobs are not folded', () => {
  test.each([
    ['two alike', submitted(['sim_1', 'sim_2'])],
    ['the steps of a pipeline', submitted(['get', 'clean', 'fit', 'test', 'plot', 'mail'].map((step) => `${step}.sh`))],
    ['a few with the same first word', submitted(['my-regrid', 'my-figures', 'my-backup', 'my-compile', 'my-tests'])],
    [
      'the same first word, hours apart',
      submitted(
        tissues.map((tissue) => `run_${tissue}`),
        hour,
      ),
    ],
    [
      'the same, with numbers',
      submitted(
        tissues.map((tissue) => `run_${tissue}_1`),
        hour,
      ),
    ],
    ['the same, with no times', tissues.map((tissue) => ({ name: `run_${tissue}`, submittedAt: null }))],
    ['words that form no grid', submitted(['my_big_backup', 'my_nice_plot', 'my_old_model', 'my_new_test'])],
    ['the same number', submitted(tissues.map((tissue) => `${tissue}_2024`))],
    ['bare numbers', submitted(['1', '22', '333'])],
    ['jobs with no name of their own, hours apart', submitted(['wrap', 'wrap', 'wrap', 'bash'], hour)],
    ['names that a pattern cannot say', submitted(['a*_1', 'a*_2', 'a*_3', '{x}', '{x}', '{x}'])],
  ])('%s', (_, jobs) => expect(folded(jobs)).toEqual({}));
});

test('families that were submitted together stay apart, and leave out the jobs around them', () => {
  const names = [
    'sim_prepare',
    ...range(1, 30).flatMap((i) => [`sim_run_${i}`, `train_${i}`, `eval_${i}`]),
    'sim_plot_1',
    'train_all',
  ];
  expect(folded(submitted(names))).toEqual({ 'sim_run_{run}': 30, 'train_{n}': 30, 'eval_{n}': 30 });
});

test('a grid that was submitted over days is one family, with the jobs that were submitted again', () => {
  const names = cross(['north', 'south'], range(1994, 1998), (a, b) => `reg_${a}_${b}`);
  expect(folded(submitted([...names, 'reg_south_1995'], 24 * hour))).toEqual({ 'reg_{region}_{year}': 11 });
});

test('two loops with one pattern are one family, without a like name from another day', () => {
  const first = submitted(tissues.map((tissue) => `qc_${tissue}`));
  const second = submitted(
    tissues.map((tissue) => `qc_rat${tissue}`),
    200,
    hour,
  );
  expect(folded([...first, ...second, { name: 'qc_report', submittedAt: 9 * hour }])).toEqual({ 'qc_{a}': 12 });
});

test('of jobs with no name of their own, only a loop is folded', () => {
  const loop = submitted(['wrap', 'wrap', 'wrap', 'wrap'], 200, 5 * hour);
  expect(familiesOf([...submitted(['wrap', 'wrap'], hour), ...loop])).toEqual([{ pattern: 'wrap', jobs: loop }]);
});

test('20,000 names are sorted out, whether like or unlike', () => {
  const word = (i) => i.toString(26).replace(/\d/g, (digit) => 'qrstuvwxyz'[digit]);
  const all = range(1, 20_000);
  expect(folded(submitted(all.map((i) => `sim_${i}`)))).toEqual({ 'sim_{n}': 20_000 });
  expect(folded(submitted(all.map((i) => `sim_${word(i)}`)))).toEqual({ 'sim_{a}': 20_000 });
  expect(folded(submitted(all.map((i) => `${word(i)}_${i}`)))).toEqual({});
  expect(familiesOf(submitted(all.map((i) => `${word(i % 5000)}_${i}`)))).toHaveLength(5000);
});
