// The shipped examples of steps, as they are. Each has one scheduler; EXAMPLES_ON=slurm or EXAMPLES_ON=sge chooses for both.
import { existsSync, readdirSync, readFileSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { test } from 'vitest';
import { closing, labDashboard } from '../support/fixtures';
import { onLab } from '../support/lab';
import { lab } from '../support/machine.js';
import { until } from '../support/until';

const example = (path) => join(import.meta.dirname, '../../examples', path);
const submitCommand = { slurm: 'sbatch', sge: 'qsub' };

/** The folder in the user's home that an example writes to. */
function homeFolder(name, onTestFinished) {
  const path = `/home/${lab.user}/${name}`;
  const close = () => rmSync(path, { recursive: true, force: true });
  close();
  return closing({ path, close }, onTestFinished).path;
}

/** Each prints `id[task] start`, in seconds, for the ended jobs that have this in their names. */
const accounting = {
  slurm: (part) =>
    `SLURM_TIME_FORMAT=%s sacct -nXP -S now-1hour -o JobID,JobName,Start,End |
       awk -F '|' '$2 ~ /${part}/ && $4 + 0 { sub(/_/, "[", $1); print $1 "]", $3 }'`,
  sge: (part) =>
    `qacct -j '*${part}*' 2>/dev/null | while read -r key value; do
       case $key in jobnumber) id=$value ;; taskid) task=$value ;; start_time) echo "$id[$task] $(date -d "$value" +%s)" ;; esac
     done`,
};

/**
 * A step's chunks, each with the second in which the scheduler says that it began its last try.
 * The scheduler must know of just the jobs that chunkwatch tells of.
 */
async function chunksOf({ app, site }, step, expect) {
  const { chunks } = await app.run(step.id);
  const told = chunks.flatMap(({ attempts }) => attempts.map(({ jobId }) => jobId));
  const read = () =>
    onLab(accounting[site.scheduler](`-${step.id}-`))
      .split('\n')
      .filter(Boolean);
  const rows = (await until(read, ({ length }) => length >= told.length)).map((row) => row.split(' '));
  expect(rows.map(([id]) => id).sort()).toEqual(told.sort());
  const starts = Object.fromEntries(rows);
  return chunks.map((chunk) => ({ ...chunk, began: Number(starts[chunk.attempts.at(-1).jobId]) }));
}

const filesIn = (folder) => readdirSync(folder, { recursive: true, encoding: 'utf8' }).map((one) => join(folder, one));
const writtenAt = (path) => Math.floor(statSync(path).mtimeMs / 1000);

/** The second in which the last of these chunks wrote its output. */
function lastWritten(step, chunks, name) {
  const isOwn = (path) => chunks.some(({ index }) => new RegExp(`/out/0/${index}\\.\\d+/${name}$`).test(path));
  const files = filesIn(step.folder).filter(isOwn);
  if (files.length < chunks.length) throw new Error(`${step.name} has only ${files}`);
  return Math.max(...files.map(writtenAt));
}

const whole = `
  tos <- sapply(2001:2004, function(year) read_sst(1:360, year), simplify = "array")
  whole <- rowMeans(sweep(tos, c(1, 2, 4), colMeans(aperm(tos, c(3, 1, 2, 4)))), dims = 3)
  merged <- readRDS("~/climate-example/clim.rds")
  cat(names(dimnames(merged)), dim(merged), isTRUE(all.equal(merged, whole, tolerance = 1e-12)), max(merged) > 3)`;

test.concurrent('the climate example', async ({ expect, onTestFinished }) => {
  const scheduler = process.env.EXAMPLES_ON ?? 'sge';
  const folder = homeFolder('climate-example', onTestFinished);
  const world = labDashboard(scheduler, { node: '~/nowhere/node' }, onTestFinished);
  const { app, site } = world;
  const submit = ['submit', example('climate/run.yaml'), '--cluster', 'lab'];
  const nodeFinding = async () =>
    JSON.parse((await app.cli('doctor', 'lab', '--json')).stdout).find(({ check }) => check === 'node');

  const refusal = await app.cli(...submit);
  expect(refusal.code).not.toBe(0);
  expect(refusal.stderr).toMatch(/run\.yaml:\d+: .*needs Node .* on lab, and there is no ~\/nowhere\/node/);
  expect([site.calls(submitCommand[scheduler]), existsSync(`${site.folder}/runs`)]).toEqual([[], false]);
  expect(await app.api('/runs')).toEqual([]);
  expect((await nodeFinding()).message).toContain('there is no ~/nowhere/node');

  app.configure({ lab: site.cluster({ node: process.execPath }) });
  const { id, warnings } = await app.json(...submit);
  expect(warnings).toEqual([]);
  expect(await nodeFinding()).toMatchObject({ result: 'ok', message: expect.stringContaining(process.version) });
  const run = await app.rested(id, 200_000);
  expect(run).toMatchObject({ state: 'done', counts: { done: 31 } });

  const sst = readFileSync(example('climate/sst.R'), 'utf8');
  expect(onLab(`Rscript - <<'END'\n${sst}${whole}\nEND`)).toBe('lon lat month 360 47 12 TRUE TRUE');

  const [anomaly, climatology, plot] = run.steps;
  const [anomalies, means, [merge], [map]] = await Promise.all(
    [anomaly, climatology, climatology.merge, plot].map((step) => chunksOf(world, step, expect)),
  );
  for (const { at, began } of means) {
    const years = anomalies.filter((chunk) => chunk.at.lon === at.lon);
    expect(years).toHaveLength(4);
    expect(began).toBeGreaterThanOrEqual(lastWritten(anomaly, years, 'tos.rds'));
  }
  expect(merge.began).toBeGreaterThanOrEqual(lastWritten(climatology, means, 'clim.rds'));
  expect(writtenAt(`${folder}/clim.rds`)).toBeGreaterThanOrEqual(merge.began);
  expect(map.began).toBeGreaterThanOrEqual(writtenAt(`${folder}/clim.rds`));

  const [{ path }] = (await app.json('collect', 'climate/plot')).results;
  expect(readFileSync(join(path, 'seasons.pdf'), 'latin1')).toMatch(/^%PDF.*%%EOF\n$/s);
  await app.json('collect', 'climate/climatology');
  expect(filesIn(app.home).filter((one) => one.endsWith('.rds'))).toEqual([]);
});

/** The rows of the summary, worked out from the raw files. */
function summaryOf(folder, samples) {
  const readsOf = (sample) =>
    [...`${gunzipSync(readFileSync(`${folder}/raw/${sample}.fastq.gz`))}`.matchAll(/^([ACGT]+)\n\+\n(I*)/gm)]
      .map(([, bases, good]) => bases.slice(0, good.length))
      .filter(({ length }) => length >= 30);
  const row = (name, reads) => {
    const bases = reads.join('');
    const near = (number) => ({ asymmetricMatch: (cell) => Math.abs(cell - number) < 0.0501 });
    const gc = bases.replace(/[AT]/g, '');
    return [name, `${reads.length}`, near(bases.length / reads.length), near((100 * gc.length) / bases.length)];
  };
  return [...samples.map((sample) => row(sample, readsOf(sample))), row('all', samples.flatMap(readsOf))];
}

test.concurrent('the samples example, and more samples', async ({ expect, onTestFinished }) => {
  const scheduler = process.env.EXAMPLES_ON ?? 'slurm';
  const folder = homeFolder('samples-example', onTestFinished);
  const world = labDashboard(scheduler, {}, onTestFinished);
  const { app } = world;
  const make = (names) => onLab(`set -- ${names}\n${readFileSync(example('samples/make-samples.sh'))}`);
  const trimmed = (sample) => `${folder}/trimmed/${sample}.fastq.gz`;

  /** Waits for the run and checks it. Gives each chunk's jobs. */
  async function outcome(samples) {
    const run = await app.rested('samples');
    expect(run).toMatchObject({ state: 'done', counts: { done: 2 * samples.length + 1 } });
    const [trims, counts, [summary]] = await Promise.all(run.steps.map((step) => chunksOf(world, step, expect)));
    for (const { at, began } of counts) expect(began).toBeGreaterThanOrEqual(writtenAt(trimmed(at.sample)));
    expect(summary.began).toBeGreaterThanOrEqual(lastWritten(run.steps[1], counts, 'counts.tsv'));
    const { path } = (await app.json('collect', 'samples')).results.find(({ name }) => name === 'summary');
    const [, ...rows] = readFileSync(path, 'utf8').trim().split('\n');
    expect(rows.map((row) => row.split('\t'))).toEqual(summaryOf(folder, samples));
    const tries = (chunks) => chunks.map(({ at, attempts }) => `${at.sample} ${attempts.length}`);
    return { trim: tries(trims), count: tries(counts), summary: summary.attempts.length };
  }

  make('liver lung skin');
  expect((await app.json('submit', example('samples/run.yaml'), '--cluster', 'lab')).warnings).toEqual([]);
  const first = ['liver 1', 'lung 1', 'skin 1'];
  expect(await outcome(['liver', 'lung', 'skin'])).toEqual({ trim: first, count: first, summary: 1 });
  const before = statSync(trimmed('liver')).mtimeMs;

  make('brain spleen');
  await app.json('resume', 'samples', '--update');
  const all = [...first, 'brain 1', 'spleen 1'];
  expect(await outcome(['brain', 'liver', 'lung', 'skin', 'spleen'])).toEqual({ trim: all, count: all, summary: 2 });
  expect(statSync(trimmed('liver')).mtimeMs).toBe(before);
  expect(filesIn(app.home).filter((one) => one.endsWith('.gz'))).toEqual([]);
});

// Grid Engine limits address space, of which WebAssembly would reserve many gigabytes.
test.concurrent('NetCDF is merged in a job within 1 GB of h_vmem', async ({ expect, onTestFinished }) => {
  const { app, site } = labDashboard('sge', { node: process.execPath }, onTestFinished);
  const write = `library(ncdf4); file <- nc_create(commandArgs(TRUE), ncvar_def("v", "", ncdim_def("x", "", 1:3), prec = "double"))
    ncvar_put(file, "v", 1:3 * as.integer(Sys.getenv("CHUNK_T"))); nc_close(file)`;
  const id = await app.submit({
    ...{ name: 'netcdf', cluster: 'lab', axes: { t: [1, 10] }, mergeResources: { memory: '1G' } },
    command: `Rscript - "$CHUNK_OUT/v.nc" <<'END'\n${write}\nEND`,
    outputs: { v: { file: 'v.nc', mergeTo: `${site.folder}/v.nc` } },
  });
  const run = await app.rested(id);
  expect((await app.run(run.merge.id)).chunks[0].attempts).toMatchObject([{ state: 'done', memoryBytes: 2 ** 30 }]);
  const read = `cat(sort(ncdf4::ncvar_get(ncdf4::nc_open("${site.folder}/v.nc"), "v")))`;
  expect(onLab(`Rscript -e '${read}'`)).toBe('1 2 3 10 20 30');
});
