// The eighth promise, on real files: whatever is done to two runs, no last copy goes unless the user was told and asked.
// Every output of every try holds a number of its own, and after each step the files are searched for those numbers.
// LAST_COPY_STORIES plays more stories.
import {
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import fc from 'fast-check';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { dashboard } from '../support/fixtures';
import { pydata, r } from '../support/readers';
import { until } from '../support/until';

const kinds = {
  kept: { file: 'kept.dat' },
  npy: { file: 'a.npy' },
  nc: { file: 'a.nc' },
  array: { file: 'array.rds' },
  frame: { file: 'frame.rds' },
  csv: { file: 'a.csv' },
  json: { file: 'a.json' },
  parquet: { file: 'a.parquet' },
  chunks: { file: 'a.txt' },
  named: { file: 'a.png', as: 'n={n}.png' },
};
const names = Object.keys(kinds);
const chunks = [1, 2, 3];
const maxTries = 6;
const markOf = (kind, run, chunk, attempt) => Number(`7${names.indexOf(kind)}${run}${chunk}${attempt}.123456`);

/** Each try's files, as the real writers make them. Nothing is compressed, so that a number can be found in them. */
const pool = mkdtempSync(join(tmpdir(), 'chunkwatch-pool-'));
afterAll(() => rmSync(pool, { recursive: true }));
beforeAll(() => {
  for (const run of [1, 2])
    for (const chunk of chunks) for (let i = 1; i <= maxTries; i++) mkdirSync(join(pool, `${run}${chunk}${i}`));
  pydata(
    pool,
    `import os, pandas as pd, xarray as xr
for folder in os.listdir():
    mark = lambda kind: float(f'7{a.index(kind)}{folder}.123456')
    np.save(f'{folder}/a.npy', [mark('npy')])
    xr.Dataset({'v': ('x', [mark('nc')])}).to_netcdf(f'{folder}/a.nc')
    pd.DataFrame({'v': [mark('csv')]}).to_csv(f'{folder}/a.csv')
    pd.DataFrame({'v': [mark('parquet')]}).to_parquet(f'{folder}/a.parquet', compression=None)
    for kind, name in ('json', 'a.json'), ('chunks', 'a.txt'), ('named', 'a.png'), ('kept', 'kept.dat'):
        with open(f'{folder}/{name}', 'w') as file: json.dump({'v': mark(kind)}, file)`,
    ...names,
  );
  r(
    pool,
    `for (folder in dir()) {
  mark <- function(kind) as.numeric(paste0(7, match(kind, a) - 1, folder, ".123456"))
  saveRDS(array(mark("array"), 1), file.path(folder, "array.rds"), compress = FALSE)
  saveRDS(data.frame(v = mark("frame")), file.path(folder, "frame.rds"), compress = FALSE)
}`,
    ...names,
  );
});

function holds(bytes, mark) {
  const little = Buffer.from(Float64Array.of(mark).buffer);
  return bytes.includes(String(mark)) || bytes.includes(little) || bytes.includes(little.reverse());
}

/** The server goes on fetching and polling during a search. A file that has gone by its turn is no copy. */
function filesUnder(path) {
  try {
    if (!statSync(path).isDirectory()) return [{ path, bytes: readFileSync(path) }];
    return readdirSync(path).flatMap((name) => filesUnder(join(path, name)));
  } catch (error) {
    if (error.code === 'ENOENT') return [];
    throw error;
  }
}

/** Where a user would find a copy. A number in the database or in the server's log is none. */
const places = ['home/local/runs', 'home/outputs', 'shared', 'project'];

class Story {
  /** By run and chunk: how many tries it has had, and the last that counts. */
  tries = { 1: [0, 0, 0], 2: [0, 0, 0] };
  counting = { 1: [], 2: [] };
  ids = {};
  /** The numbers whose last copy the user gave up. */
  givenUp = new Set();
  /** What each result's path has held, as run and chunk. */
  held = new Map();
  log = [];

  constructor(app, outputs) {
    Object.assign(this, { app, outputs });
    this.shared = join(app.folder, 'shared');
  }

  async start(run) {
    const { app } = this;
    const keep = { kept: { ...kinds.kept, keep: `${app.folder}/project/{n}.dat` } };
    const text = JSON.stringify({
      name: `run${run}`,
      axes: { n: { count: chunks.length } },
      fetch: run === 1 ? 'live' : 'later',
      outputs: Object.fromEntries(this.outputs.map((name) => [name, keep[name] ?? kinds[name]])),
      command: `cd ${pool}/${run}$CHUNK_N$CHUNK_ATTEMPT; cp ${this.outputs.map((name) => kinds[name].file).join(' ')} "$CHUNK_OUT"
[ ! -e ${app.folder}/fail$CHUNK_N ]`,
    });
    await this.run(
      run,
      chunks,
      run === 2 ? 3 : null,
      async () => (this.ids[run] = (await app.api('/runs', { text })).id),
    );
  }

  async run(run, chosen, failing, begin) {
    const flag = failing && this.app.write(`fail${failing}`, '');
    const hasBegun = await begin().then(Boolean, () => false);
    if (hasBegun) await this.app.rested(this.ids[run]);
    for (const chunk of hasBegun ? chosen : []) {
      const attempt = ++this.tries[run][chunk - 1];
      if (chunk !== failing) this.counting[run][chunk - 1] = attempt;
    }
    if (flag) rmSync(flag);
  }

  marksOf(run, outputs = this.outputs) {
    return outputs.flatMap((kind) => this.counting[run].flatMap((attempt, i) => markOf(kind, run, i + 1, attempt)));
  }

  /** Which chunks of which runs these files or folders hold any try of. */
  contentsOf(...paths) {
    const files = paths.flatMap(filesUnder);
    const marks = [1, 2].flatMap((run) =>
      chunks.flatMap((chunk) =>
        this.outputs.flatMap((kind) => Array.from({ length: maxTries }, (_, i) => markOf(kind, run, chunk, i + 1))),
      ),
    );
    return marks.filter((mark) => files.some(({ bytes }) => holds(bytes, mark)));
  }

  /** Each step gives the numbers that it may destroy. */
  steps = {
    collect: async ({ run, isShared, how }) => {
      const id = this.ids[run];
      const request = { ...(isShared && { out: this.shared }), ...how };
      const replaced = how.replace
        ? [...this.held.keys()].filter((path) => path.startsWith(request.out ?? join(this.app.home, 'outputs', id)))
        : [];
      const mayGo = replaced.flatMap((path) => this.contentsOf(path));
      for (const path of replaced) this.held.delete(path);
      if (!(await this.app.api(`/runs/${id}/collect`, request).catch(() => null))) return [];
      const { state, results, gaps, failure } = await until(
        () => this.app.api(`/runs/${id}/collection?settle=true`),
        (view) => view.progress === null,
      );
      this.log.push(`  ${state} ${failure ?? ''}`);
      for (const { path, output, state: presence } of results) {
        if (presence !== 'there') continue;
        this.held.set(path, this.held.get(path) ?? []);
        if (state === 'merged' && gaps.length === 0)
          expect(this.contentsOf(path), path).toEqual(this.marksOf(run, [output]));
      }
      for (const path of replaced) if (statSync(path, { throwIfNoEntry: false })) this.held.set(path, []);
      return mayGo;
    },
    redo: async ({ run, chunk, isAll, fails }) => {
      const chosen = isAll ? chunks : [chunk];
      if (chosen.some((one) => this.tries[run][one - 1] === maxTries)) return [];
      const begin = () => this.app.api(`/runs/${this.ids[run]}/resume`, { redo: true, only: chosen.join() });
      await this.run(run, chosen, fails ? chunk : null, begin);
      return [];
    },
    /** `isBlocked`: the folder of the keep files is out of reach meanwhile, so they stay among the outputs. */
    done: async ({ run, isBlocked }) => {
      const project = join(this.app.folder, 'project');
      const failed = (await this.app.run(this.ids[run])).chunks.filter(({ state }) => state === 'failed');
      if (isBlocked) {
        renameSync(project, `${project}-away`);
        writeFileSync(project, '');
      }
      await this.app.api(`/runs/${this.ids[run]}/done`, { only: '1-3' });
      await this.app.rested(this.ids[run]);
      if (isBlocked) {
        rmSync(project);
        renameSync(`${project}-away`, project);
      }
      for (const { index } of failed) this.counting[run][index - 1] = this.tries[run][index - 1];
      return [];
    },
    clean: async ({ run }) => {
      this.log.push(
        await this.app.api(`/runs/${this.ids[run]}/clean`, {}).then(
          () => '  cleaned',
          ({ message }) => `  ${message}`,
        ),
      );
      return [];
    },
    remove: async ({ run, files }) => {
      const told = files ? await this.app.api(`/runs/${this.ids[run]}/losses`) : [];
      const isRemoved = await this.app.api(`/runs/${this.ids[run]}/remove`, { files }).then(Boolean, () => false);
      this.log.push(`  ${isRemoved} ${JSON.stringify(told)}`);
      expect(isRemoved).toBe(!told.some(({ needsDiscard }) => needsDiscard));
      if (isRemoved) delete this.ids[run];
      return isRemoved && told.length > 0
        ? this.marksOf(
            run,
            this.outputs.filter((name) => name !== 'kept'),
          )
        : [];
    },
    /** The user deletes a result, or saves something of the same size over it. */
    spoil: ({ pick, deletes }) => {
      const path = [...this.held.keys()][pick % this.held.size];
      if (!path) return [];
      const mayGo = this.contentsOf(path);
      const [file] = filesUnder(path);
      if (deletes) rmSync(path, { recursive: true });
      else writeFileSync(file.path, Buffer.alloc(file.bytes.length, 'x'));
      this.held.delete(path);
      return mayGo;
    },
  };

  async take(step) {
    if (step.run && !this.ids[step.run]) return;
    this.log.push(JSON.stringify(step));
    const mayGo = await this.steps[step.kind](step);
    const present = this.contentsOf(...places.map((place) => join(this.app.folder, place)));
    for (const mark of mayGo) if (!present.includes(mark)) this.givenUp.add(mark);
    const lost = [1, 2]
      .flatMap((run) => this.marksOf(run))
      .filter((mark) => !present.includes(mark) && !this.givenUp.has(mark));
    expect(lost, `Lost after:\n${this.log.join('\n')}\n`).toEqual([]);
    for (const [path, before] of this.held) {
      const now = [...new Set(this.contentsOf(path).map((mark) => String(mark).slice(2, 4)))];
      expect(now, `${path} holds less after:\n${this.log.join('\n')}\n`).toEqual(expect.arrayContaining(before));
      this.held.set(path, now);
    }
  }
}

const step = (kind, weight, fields = {}) => ({ weight, arbitrary: fc.record({ kind: fc.constant(kind), ...fields }) });
const run = fc.constantFrom(1, 2);
const how = fc.constantFrom(
  {},
  {},
  { remove: true },
  { remove: true },
  { partial: true },
  { partial: true },
  { replace: true },
  { partial: true, replace: true },
);
const steps = fc.oneof(
  step('collect', 12, { run, isShared: fc.boolean(), how }),
  step('redo', 4, {
    run,
    chunk: fc.constantFrom(...chunks),
    isAll: fc.constantFrom(true, false, false),
    fails: fc.boolean(),
  }),
  step('done', 4, { run, isBlocked: fc.boolean() }),
  step('clean', 2, { run }),
  step('spoil', 1, { pick: fc.nat(), deletes: fc.boolean() }),
  step('remove', 1, { run, files: fc.boolean() }),
);
const stories = fc.sample(fc.array(fc.noBias(steps), { minLength: 18, maxLength: 18 }), {
  seed: 8,
  numRuns: Number(process.env.LAST_COPY_STORIES ?? 6),
});

test.each(stories.map((story, i) => [i, story]))('story %i', async (i, story) => {
  // In turn, so that three stories have every kind.
  const outputs = names.filter((name, at) => name === 'kept' || (at + i) % 3 === 0);
  const app = dashboard({ local: { slots: 8, poll: '100ms', filePoll: '100ms' } });
  await app.json('url');
  const played = new Story(app, outputs);
  for (const one of [1, 2]) await played.start(one);
  const forBoth = (...some) => [1, 2].flatMap((one) => some.map((fields) => ({ ...fields, run: one })));
  // Chance seldom has one run's whole result overwritten just before its chunks go.
  const clash = forBoth({ kind: 'done', isBlocked: true }, { kind: 'collect', isShared: true, how: { replace: true } });
  const ending = forBoth({ kind: 'clean' }, { kind: 'remove', files: true });
  for (const one of [...story, ...(i % 2 ? clash : []), ...ending]) await played.take(one);
});
