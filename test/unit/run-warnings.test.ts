import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, describe, expect, test } from 'vitest';
import { starters } from '../../components/editor/starters';
import { readConfig } from '../../server/formats/config-file';
import { loadRunFile, needsOf, readRunFile } from '../../server/formats/run-file';
import { dialectsOf, schedulerNames } from '../../server/schedulers';
import { homeAt } from '../../server/system/paths';

const folder = mkdtempSync(join(tmpdir(), 'chunkwatch-test-'));
afterAll(() => rmSync(folder, { recursive: true }));
writeFileSync(join(folder, 't.csv'), 'id,reads\nA,/fq/a.gz\nB,~/fq/b.gz\n');
writeFileSync(join(folder, 'samples.csv'), 'sample,reads\nA,/fq/a.gz\n');
writeFileSync(join(folder, 'anomaly.R'), '');

const clusters = readConfig(
  homeAt(folder),
  schedulerNames,
  'clusters:\n  north: {maxMemory: 8G, maxTime: 4h, resources: {time: 2h}}',
);
const listed = { pieces: ['/home/me/fq/', '_R1.fastq.gz'], paths: ['/home/me/fq/A_R1.fastq.gz'] };
const gathered = { work: null, matches: new Map([['~/fq/*_R1.fastq.gz', listed]]) };
const warningsOf = (text) =>
  readRunFile({ file: null, folder, text }, clusters, undefined, { parts: new Map([['', gathered]]) })[0].specs[0]
    .warnings;
const withKeys = (keys) => warningsOf(`name: a\n${keys}\n${/^command:/m.test(keys) ? '' : 'command: ./run'}`);
const running = (script, axes = 'sample: [A, B], print: 1, x: 1, time: 1, lon: {size: 4, parts: 2}') =>
  withKeys(`axes: {${axes}}\ncommand: |\n${script.replace(/^/gm, '  ')}`);

test.each([
  ['setupOnce: cp in/$CHUNK_N /tmp', [/^run file:3: setupOnce: .*\$CHUNK_N has no value here/]],
  ['setupOnce: cp "$CHUNK_RUN_DIR/in" /tmp', []],
  ['setupOnce: fit() { ./fit $CHUNK_N; }', []],
  ['atOnce: 8', []],
  ['atOnce: 8\ncluster: north', [/share one core. Example: resources: \{cores: 8\}/]],
  ['atOnce: 8\ncluster: north\nresources: {extra: [--exclusive]}', []],
  ['atOnce: 8\ngroupBy: 4', [/a job has only 4 chunks/]],
])('what the chunks of a job share: %j', (keys, expected) => {
  expect(withKeys(`axes: {n: {count: 64}}\n${keys}`)).toEqual(expected.map((words) => expect.stringMatching(words)));
});

describe('a ladder', () => {
  test.each([
    ['resources: {time: 1m}\nretry: {time: [1m, 1m]}', /^run file:3: retry.time: no rung is above.*time: \[2m, 4m\]/],
    ['resources: {memory: 8G}\nretry: {memory: [2G, 4G]}', /no rung is above the 8G.*memory: \[16G, 32G\]/],
    ['resources: {memoryHard: 8G}\nretry: {memory: 8G}', /no rung is above the 8G/],
    ['axes: {m: [4G, 8G]}\nresources: {memory: "{m}"}\nretry: {memory: [4G]}', /no rung is above the 4G/],
    ['cluster: north\nretry: {time: [1h]}', /no rung is above the 2h.*time: \[4h\]/],
    ['cluster: north\nresources: {memory: 8G}\nretry: {memory: [16G]}', /never gets more.*maxMemory: 16G/],
    ['cluster: north\nresources: {memory: 2G}\nretry: {memory: [2G, 16G, 32G]}', /once, with 8G.*maxMemory: 32G/],
    ['cluster: north\nretry: {time: [8h]}', /once, with 4h.*maxTime: 8h/],
    ['resources: {time: 1m}\nretry: {time: [5m, 5m]}', /5m is there twice.*time: \[5m, 10m\]/],
  ])('that cannot be climbed is pointed out: %j', (keys, warning) =>
    expect(withKeys(keys)).toEqual([expect.stringMatching(warning)]),
  );

  test.each([
    'resources: {memory: 2G}\nretry: {memory: [2G, 4G]}',
    'resources: {memory: 2G}\nretry: {memory: [], time: []}',
    'retry: {time: [1h]}',
    'axes: {m: [2G, 16G]}\nresources: {memory: "{m}"}\nretry: {memory: [4G]}',
    'cluster: north\nresources: {memory: 2G}\nretry: {memory: [4G, 16G]}',
    'cluster: north\nresources: {memory: 8G}',
  ])('that can is not: %j', (keys) => expect(withKeys(keys)).toEqual([]));
});

describe('a script', () => {
  test.each([
    [
      '#!/bin/bash\n#SBATCH --mem=4G\n#SBATCH -t 5\n./run',
      /^run file:5: .*"#SBATCH --mem=4G" and 1 more.*resources: \{/,
    ],
    ['#$ -l h_vmem=4G\n./run', /"#\$ -l h_vmem=4G"/],
    ['#BSUB -W 10\n./run', /"#BSUB -W 10"/],
    ['#PBS -l walltime=1:00:00\n./run', /"#PBS -l/],
    ['align {sample}', /^run file:4: command: \{sample\} is not filled in.*\$\{CHUNK_SAMPLE\}/],
    ['align "fq/{sample}.gz" >{sample}.bam', /\{sample\} is not filled in/],
    ["# it's a test\nalign '{sample}'", /:5: command: \{sample\} is not filled in/],
    ['align {{ sample }}', /\{\{ sample \}\} is not filled in/],
    ['align {wildcards.sample}', /\{wildcards.sample\} is not filled in/],
    ['echo "$CHUNK_SAMPLE" >{sample}.txt', /\{sample\} is not filled in/],
    ['cat >settings <<EOF\nsample = {sample}\nEOF', /:5: command: \{sample\} is not filled in/],
    ['align "$CHUNK_SAMPEL"', /\$CHUNK_SAMPEL is not set.*Did you mean \$CHUNK_SAMPLE\?/],
    ['true\nalign\u00a0"$CHUNK_SAMPLE"', /:5: command: a no-break space/],
    ['align ${CHUNK_sample}', /Did you mean \$CHUNK_SAMPLE\?/],
    ['align "$CHUNK_SAMPLE_R1.fq"', /Did you mean \$\{CHUNK_SAMPLE\}_R1\?/],
    ['align "$CHUNK_GENOME"', /\$CHUNK_GENOME is not set.*axes: \{genome: /],
    ['. ./settings\nalign "$CHUNK_SAMPEL"', /:5: .*Did you mean \$CHUNK_SAMPLE\?/],
  ])('that will not do what it says is pointed out: %j', (script, warning) =>
    expect(running(script)).toEqual([expect.stringMatching(warning)]),
  );

  test.each([
    'sample=$CHUNK_SAMPLE; echo ${sample} "${sample}" {1..3} {a,b} {sample,x}.txt {} {other}',
    "awk '{print}' f | gawk -F, '{x}' | jq '{sample}'",
    "awk 'BEGIN {\n  if (1) {print}\n}'",
    'Rscript -e \'f <- function(x) {x}; glue("{sample}")\'',
    'Rscript -e "sapply(1:3, function(x) {x})"',
    'python3 - <<\'EOF\'\nout = f"{sample}.txt"\nprint(out)\nEOF',
    "ls | xargs -I{x} cp {x} out; curl -w '%{time}'; echo '\\label{x}'",
    './run # one {sample} at a time, once $CHUNK_NAME',
    '##SBATCH --mem=4G\n# SBATCH --mem=4G\n#$HOME is shared\n./run $# ${#x}',
    'cat >job.sh <<-EOF\n\t#SBATCH --mem=4G\n\tEOF\nsbatch job.sh',
    'echo "#!/bin/bash\n#PBS -l ncpus=2\n" | qsub',
    'echo $CHUNK_INDEX $CHUNK_OUT/a "$CHUNK_LON_START" ${CHUNK_SAMPLE}_R1 $CHUNK_METRICS $CHUNKWATCH_X',
    'CHUNK_SIZE=10; for CHUNK_I in 1 2; do split -l $CHUNK_SIZE $CHUNK_I ${CHUNK_N:-1} ${!CHUNK_@}; done',
    'source settings.sh\nsplit -l "$CHUNK_BYTES"',
    "echo '$CHUNK_NONE' \\$CHUNK_NONE",
  ])('that is ordinary is not: %j', (script) => expect(running(script)).toEqual([]));

  test('is read in setup too, and its directives where YAML takes them for comments', () => {
    expect(withKeys('axes: {v: [1, 2]}\nsetup: |\n  #SBATCH -c 2\n  module load R/{v} $CHUNK_W')).toEqual([
      expect.stringMatching(/:4: .*"#SBATCH -c 2"/),
      expect.stringMatching(/setup: \{v\} is not filled in/),
      expect.stringMatching(/setup: \$CHUNK_W is not set/),
    ]);
    expect(withKeys('command:\n  #SBATCH -c 2\n  ./run')).toEqual([expect.stringMatching(/:3: .*"#SBATCH -c 2"/)]);
    expect(withKeys('setup: CHUNK_SIZE=3\ncommand: split -l $CHUNK_SIZE')).toEqual([]);
  });

  test('that leaves a quote or a document open is read to its end', () => {
    for (const piece of ['"', '<<A ', '{x', "'\\", '$CHUNK_OUT '])
      expect(running(`./run ${piece.repeat(10_001)}`)).toEqual([]);
  });
});

describe('a value', () => {
  test.each([
    ['axes:\n  fq: ~/fq/*.gz', /^run file:3: axes.fq: .*"~\/fq\/\*.gz" is one value.*\{files: /],
    ['axes: {fq: /fq/*.gz}\ncommand: align $CHUNK_FQ', /is one value/],
    ['axes: {fq: [a/*.gz, b/*.gz]}\ncommand: cat "$CHUNK_FQ"', /"a\/\*.gz" .*\$CHUNK_FQ without quotes/],
    ['axes: {fq: [~/a.gz, ~/b.gz]}\ncommand: cat $CHUNK_FQ', /"~\/a.gz" .*"\$HOME\/\$CHUNK_FQ"/],
    ['axes: {fq: [$SCRATCH/a.gz, $SCRATCH/b.gz]}', /"\$SCRATCH\/\$CHUNK_FQ"/],
    ['axes: {s: [a, b], to: "res/{s}"}', /"res\/\{s\}" .*\$\{CHUNK_S\}/],
    ['table: t.csv', /^run file:2: table: .*"~\/fq\/b.gz" in the column reads/],
    ['env: {REF: ~/ref.fa}', /env.REF: .*setup: export REF="\$HOME\/ref.fa"$/],
    ['env:\n  PATH: $HOME/bin:$PATH', /setup: export PATH="\$HOME\/bin:\$PATH"$/],
    ['env: {FILES: /fq/*.gz}\ncommand: cat "$FILES"', /env.FILES: .*\$FILES without quotes/],
    ['axes: {s: [a, b]}\nenv: {OUT: "res/{s}.txt"}', /setup: export OUT="res\/\$\{CHUNK_S\}.txt"$/],
    ['axes: {s: [a, b]}\ndirectory: ~/runs/{s}', /directory: .*setup: cd "\$HOME\/runs\/\$\{CHUNK_S\}"$/],
    ['directory: $SCRATCH/runs', /setup: cd "\$SCRATCH\/runs"$/],
    ['axes: {s: [a, b]}\noutputs: {o: {file: "{s}.png"}}', /outputs.o: .*\{file: o.png, as: "\{s\}.png"\}/],
    ['axes: {s: [a, b]}\noutputs: {o: $CHUNK_S.png}', /outputs.o: .*\{file: o.png/],
    ['outputs: {o: "*.png"}', /outputs.o: .*one file/],
    ['axes: {s: [a, b]}\nresources: {extra: ["-C {s}"]}', /resources: .*"-C \{s\}".*queue: "\{s\}"/],
  ])('that nothing will expand is pointed out: %j', (keys, warning) =>
    expect(withKeys(keys)).toEqual([expect.stringMatching(warning)]),
  );

  test.each([
    'axes: {fq: [a/*.gz, b/*.gz]}\ncommand: cat $CHUNK_FQ',
    'axes: {fq: ["*.gz", "*.bz2"]}\ncommand: find . -name "$CHUNK_FQ"',
    'axes: {fq: [~/a, ~/b]}\ncommand: eval "cat $CHUNK_FQ"',
    'axes: {fq: [~/a, ~/b]}\ncommand: cat "${CHUNK_FQ/#\\~/$HOME}"',
    'axes: {v: [6-31G*, "y ~ a*b", ~batch, a*b/c, 2*0.5, ".*", "^a.*\\\\.gz$", "https://x.org/a?b=c.d", $5, "{}"]}',
    'axes: {s: [a, b]}\nenv: {OMP_PLACES: "{0,1}", FORMAT: "%a {other}", WORD: pa$s}',
    'axes: {s: [a, b]}\ndirectory: ~/runs\noutputs: {o: {file: o.png, as: "{s}.png"}, k: {file: k, keep: "~/{s}"}}',
  ])('that is meant as typed, or is expanded, is not: %j', (keys) => expect(withKeys(keys)).toEqual([]));

  test("in a run's name is pointed out", () =>
    expect(warningsOf('name: fit-{s}\naxes: {s: [a, b]}\ncommand: ./run')).toEqual([
      expect.stringMatching(/name: \{s\} is not filled in/),
    ]));
});

/** Of all steps of a file, whose scripts lie beside it, on a cluster with Slurm where each pattern matches a file. */
function warningsOfFile(file) {
  const runFile = loadRunFile(file);
  const slurm = dialectsOf().find(({ prefix }) => prefix === '#SBATCH');
  const workOf = ({ path }) => {
    const text = readFileSync(path, 'utf8');
    const { label: dialect, prefix, taskVariable } = slurm;
    const directives = slurm.read(text, path);
    const script = { dialect, prefix, taskVariable, directives, runsOn: null, defaultName: 'job' };
    return { name: path, text, folder: null, script };
  };
  const matchOf = (pattern) => ({ pieces: pattern.split('*'), paths: [pattern.replaceAll('*', 'A')] });
  const parts = new Map(
    needsOf(runFile, clusters, 'local').parts.map(({ name, source, patterns }) => [
      name,
      { work: source && workOf(source.at), matches: new Map(patterns.map((one) => [one, matchOf(one)])) },
    ]),
  );
  return readRunFile(runFile, clusters, 'local', { parts })[0].specs.flatMap(({ warnings }) => warnings);
}

test('no example gets a warning', () => {
  const root = join(import.meta.dirname, '../..');
  const files = ['examples', 'dev/examples']
    .flatMap((top) =>
      readdirSync(join(root, top), { recursive: true, encoding: 'utf8' }).map((name) => `${top}/${name}`),
    )
    .filter((file) => file.endsWith('.yaml'));
  expect(files).toContain('examples/samples/run.yaml');
  const inManual = /```yaml\n(.*?)```/s.exec(readFileSync(join(root, 'docs/guides/a-sweep.md'), 'utf8'))[1];
  writeFileSync(join(folder, 'train.py'), '');
  expect([
    ...files.flatMap((file) => warningsOfFile(join(root, file))),
    ...[...Object.values(starters), inManual].flatMap(warningsOf),
  ]).toEqual([]);
});
