// What linking steps costs.
import { mkdirSync, writeFileSync } from 'node:fs';
import { setTimeout as pause } from 'node:timers/promises';
import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import { expect, test } from 'vitest';
import { Runs } from '../../server/engine/runs/registry';
import { readConfig } from '../../server/formats/config-file';
import { readRunFile } from '../../server/formats/run-file';
import { toCell } from '../../server/model/attempt/states';
import { Store } from '../../server/store/store';
import { systemClock } from '../../server/system/clock';
import { homeAt } from '../../server/system/paths';
import { Database } from '../../server/system/sqlite';
import { PaperSlurm } from '../stand-ins/paper-slurm';
import { closing, dashboard } from '../support/fixtures';
import { runProgram } from '../support/programs';
import { median, megabytes, race, report } from './measure';

/** Three steps of `size` chunks. b is one to one with a, and each chunk of c waits for 100 of b. */
function runFiles(size, isLinked) {
  const axes = { sample: { count: size / 100 }, part: { count: 100 }, test: { count: 100 } };
  const each = { a: ['sample', 'part'], b: ['sample', 'part'], c: ['sample', 'test'] };
  const after = { b: 'a', c: 'b' };
  const common = { name: 'paper', command: 'true' };
  const steps = Object.entries(each).map(([name, own]) => [name, { each: own, after: after[name] }]);
  if (isLinked) return [{ ...common, axes, steps: Object.fromEntries(steps) }];
  return Object.values(each).map((own) => ({
    ...common,
    axes: Object.fromEntries(own.map((name) => [name, axes[name]])),
  }));
}

/** Both have as many jobs in the queue, which is what takes most of the memory. */
async function peakMegabytes(isLinked) {
  const slurm = closing(await PaperSlurm.open());
  const app = dashboard();
  app.configure({ lab: slurm.site.cluster({ poll: '1s', filePoll: '1s', maxQueued: 6000 }) });
  for (const file of runFiles(100_000, isLinked)) await app.submit({ ...file, cluster: 'lab' });
  for (; (await app.api('/runs')).some(({ state }) => state === 'running'); await pause(200)) {
    slurm.start(Infinity);
    slurm.finish(Infinity);
  }
  expect(slurm.ended.length).toBe(300_000);
  const peak = megabytes(app.server.pid, 'VmHWM');
  await app.cli('stop');
  return peak;
}

test('the server, through three steps of 100,000 chunks', async () => {
  report('Peak memory, linked against unlinked', await peakMegabytes(true), await peakMegabytes(false), 1.5, 'MB');
});

const clusters = readConfig(homeAt('/nowhere'), [], '');

/** The runs in memory and their store, with a stand-in for all that would submit them. */
function inMemory(size, isLinked) {
  const runs = new Runs(new Store(new Database(':memory:'), systemClock), systemClock, () => ({ start() {} }));
  for (const file of runFiles(size, isLinked)) {
    const [{ specs }] = readRunFile({ file: null, folder: '/', text: JSON.stringify(file) }, clusters);
    const linked = specs.map((spec) => ({ ...spec, step: spec.step && { ...spec.step, whole: 'whole' } }));
    const all = linked.map((spec) =>
      runs.newRun({ source: 'native', cluster: 'local', folder: '/', origin: null, spec }),
    );
    runs.add(all, () => ({}));
  }
  return runs.all().reverse();
}

setFlagsFromString('--expose-gc');
const collectGarbage = runInNewContext('gc');

async function heldKilobytes(isLinked) {
  const used = async () => {
    collectGarbage();
    await pause(50);
    collectGarbage();
    const { heapUsed, arrayBuffers } = process.memoryUsage();
    return (heapUsed + arrayBuffers) / 1024;
  };
  const before = await used();
  const kept = Array.from({ length: 10 }, () => inMemory(100_000, isLinked));
  return ((await used()) - before) / kept.length;
}

/** Milliseconds for a commit in each of a and b that ends 1,000 chunks, and for listing what that has made ready. */
function msPerChange(size) {
  const [a, b, c] = inMemory(size, true);
  const times = Array.from({ length: 9 }, (_, round) => {
    const chunks = Array.from(
      { length: 1000 },
      (_, i) => 10 * round + (i % 10) + 1 + Math.floor(i / 10) * (size / 100),
    );
    const cells = new Map(chunks.map((chunk) => [chunk, toCell('done')]));
    const began = performance.now();
    a.commit({ cells });
    const ready = [...b.readyChunks()];
    b.commit({ cells });
    const ms = performance.now() - began;
    expect([ready.length, c.readyCount]).toEqual([1000, 1000 * (round + 1)]);
    return ms;
  });
  return median(times);
}

test('the links by themselves', async () => {
  await heldKilobytes(true);
  report(
    'What three steps of 100,000 hold at rest, linked against unlinked',
    await heldKilobytes(true),
    await heldKilobytes(false),
    1.5,
    'kB',
  );
  msPerChange(10_000);
  const few = msPerChange(10_000);
  report(
    'Deciding what 1,000 ended chunks make ready, in steps of 100,000 against 10,000',
    msPerChange(100_000),
    few,
    null,
    'ms',
  );
});

test("planning, beside Snakemake's dry run", async () => {
  const app = dashboard();
  mkdirSync(`${app.folder}/fq`);
  for (let i = 0; i < 10_000; i++) writeFileSync(`${app.folder}/fq/S${i}.fq`, '');
  const rule = (name, input) =>
    `rule ${name}:\n  input: ${input}\n  output: "${name}/{sample}.out"\n  shell: "cp {input} {output}"\n`;
  const all = 'rule all:\n  input: expand("count/{sample}.out", sample=glob_wildcards("fq/{sample}.fq").sample)\n';
  app.write(
    'Snakefile',
    all +
      rule('align', '"fq/{sample}.fq"') +
      rule('sort', '"align/{sample}.out"') +
      rule('count', '"sort/{sample}.out"'),
  );
  const copying = (input) => ({ command: `cp ${input} "$CHUNK_OUT/out"`, outputs: { out: 'out' } });
  const steps = {
    align: copying('"$CHUNK_SAMPLE_PATH"'),
    sort: { after: 'align', ...copying('"$(inputs align out)"') },
    count: { after: 'sort', ...copying('"$(inputs sort out)"') },
  };
  const file = app.write('run.yaml', JSON.stringify({ name: 'seq', axes: { sample: { files: 'fq/*.fq' } }, steps }));
  const plan = async () => expect((await app.json('submit', file, '--dry-run')).total).toBe(30_000);
  const fromCold = { prepare: () => app.cli('stop').then(() => plan) };
  const snakemake = () => {
    const said = runProgram('snakemake', ['--dry-run', '--quiet', '--cores', '1'], { cwd: app.folder, env: app.env });
    expect(String(said)).toMatch(/total +30001/);
  };
  const [cold, warm, theirs] = await race([fromCold, plan, snakemake]);
  report("Planning 10,000 samples × 3 steps against Snakemake's dry run", warm, theirs, 0.1);
  report('The same, with the start of the server', cold, theirs, 0.1);
});
