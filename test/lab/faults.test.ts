// What goes wrong on real clusters, done to the lab's real schedulers.
import { describe, expect, test } from 'vitest';
import { waitFor } from '../support/dashboard';
import { labDashboard, states } from '../support/fixtures';
import { arrayId, gated, once } from '../support/gated';
import { allocate, countStart, onLab } from '../support/lab';
import { until } from '../support/until';

describe('a failed look changes nothing', () => {
  test.each([
    ['an unfamiliar error', 'echo "error: the flux is not capacitating" >&2; exit 1', 'the flux is not capacitating'],
    ['silence with exit 0', 'exit 0', 'cannot be read'],
    ['half an answer', 'real "$@" | head -n 12', 'cannot be read'],
  ])('qstat gives %s', async (_, fault, stale) => {
    const { app, site } = labDashboard('sge', { fileLatency: '1s' });
    const id = await app.submit(gated(3));
    await app.until(id, (run) => run.counts.running === 3);
    site.fault('qstat', fault);
    await app.until(id, (seen) => seen.stale?.includes(stale));
    const before = site.calls('qstat').length;
    await until(() => site.calls('qstat').length >= before + 5);
    const run = await app.run(id);
    expect(states(run)).toEqual(['running', 'running', 'running']);
    expect(run.stale).toContain(stale);

    site.fault('qstat', null);
    await app.until(id, (seen) => seen.stale === null);
    site.open(run, 'go');
    expect((await app.rested(id)).state).toBe('done');
    expect(site.calls('qsub')).toHaveLength(1);
    expect(site.lines(run, 'starts').sort()).toEqual(['1.1', '2.1', '3.1']);
  });
});

test.each([
  ['slurm', allocate(900)],
  ['sge', `OPENBLAS_NUM_THREADS=1 Rscript -e 'x <- rep(1, 2e8)'`],
])('%s: exit 0 over a process that ran out of memory is a failure, and a kill is not', async (scheduler, hungry) => {
  const { app } = labDashboard(scheduler);
  const id = await app.submit(
    gated(2, {
      resources: { memory: '600M' },
      outputs: { a: { file: 'a.txt' } },
      command: `trap '' TERM; [ $CHUNK_INDEX = 1 ] || sleep 600\n${hungry} || true\necho half >"$CHUNK_OUT/a.txt"`,
    }),
  );
  await app.until(id, (run) => run.chunks[1].state === 'running');
  await app.json('kill', id, '--only', '2');
  const run = await app.rested(id);
  expect(states(run)).toEqual(['failed:memory', 'killed']);
  expect(run.collection.fetched).toBe(0);
});

describe("Grid Engine's states", () => {
  test('Eqw is a failure to start, with its reason, and is deleted before the retry', async () => {
    const { app, site } = labDashboard('sge');
    site.fault('qsub', once('sed "s|-o .TASK_ID.out|-o /no/such/folder/out|" job.sh | real -terse'));
    const id = await app.submit(gated(1, { command: countStart }));
    const failed = await app.until(id, (run) => run.counts.failed === 1);
    expect(failed.chunks[0].attempts[0]).toMatchObject({
      cause: 'start',
      evidence: expect.stringContaining("can't open output file"),
    });
    site.fault('qsub', `/usr/bin/qstat -j ${arrayId(failed)} >/dev/null 2>&1 && exit 1; real "$@"`);
    await app.json('resume', id);
    expect(states(await app.rested(id))).toEqual(['done']);
    expect(site.lines(failed, 'starts')).toEqual(['1.2']);
  });

  test('Rr runs, hqw is held, and an unknown state is alive', async () => {
    const { app, site } = labDashboard('sge', { fileLatency: '1s' });
    site.fault('qsub', 'real -r y "$@"');
    const id = await app.submit(gated(2, { maxRunning: 1 }));
    const run = await app.until(id, (seen) => seen.counts.running === 1 && site.lines(seen, 'starts').length === 1);
    onLab(`qhold ${arrayId(run)}.2; qmod -rj ${arrayId(run)}.1`);
    await until(() => onLab('qstat').match(new RegExp(`^ *${arrayId(run)} .* Rr `, 'm')));
    await app.polls(2, 'lab');
    expect(states(await app.run(id))).toEqual(['running', 'held']);

    site.fault('qstat', 'real "$@" | sed "s|<state>Rr<|<state>Zz<|"');
    await app.polls(5, 'lab');
    expect(states(await app.run(id))).toEqual(['running', 'held']);
    site.open(run, 'go');
    await app.json('resume', id);
    const ended = await app.until(id, ({ state }) => state === 'done');
    expect(ended.chunks.map(({ attempts }) => attempts.length)).toEqual([1, 1]);
    expect(site.calls('qsub')).toHaveLength(1);
  });
});

test.each([
  ['slurm', (id) => `scancel ${id}_2; scancel ${id}_1`],
  ['sge', (id) => `qdel ${id}.2; qdel ${id}.1`],
])("%s: a kill with the scheduler's own command is a kill", async (scheduler, kill) => {
  const { app } = labDashboard(scheduler, { fileLatency: '8s' });
  const id = await app.submit(gated(2, { maxRunning: 1 }));
  onLab(kill(arrayId(await app.until(id, (run) => run.chunks[0].attempts[0]?.startedAt))));
  expect(states(await app.rested(id))).toEqual(['killed', 'killed']);
});

test.each([
  ['slurm', 'sacct'],
  ['sge', 'qacct'],
])('%s: a run completes while %s always fails', async (scheduler, command) => {
  const { app, site } = labDashboard(scheduler, { fileLatency: '1h' });
  site.fault(command, 'echo "error: Problem talking to the database" >&2; exit 1');
  const id = await app.submit(gated(3, { maxRunning: 1, command: `${waitFor('go')}; exit $((CHUNK_INDEX - 1))` }));
  const started = await app.until(id, (run) => run.counts.running === 1);
  await app.json('kill', id, '--only', '3');
  await app.until(id, (run) => run.counts.killed === 1);
  site.open(started, 'go');
  const run = await app.rested(id);
  expect(states(run)).toEqual(['done', 'failed:exit', 'killed']);
  expect(run.stale).toBeNull();
  expect(run.chunks[2].attempts[0]).toMatchObject({ startedAt: null, exitCode: null, peakBytes: null });
  expect((await app.cli('profile', id)).stdout).toMatch(/transfer back +not available/);
});

test('a job of the same id under another name is not touched', async () => {
  const { app, site } = labDashboard('slurm');
  const id = await app.submit(gated(1));
  const run = await app.until(id, ({ counts }) => counts.running === 1);
  onLab(`scontrol update JobId=${arrayId(run)} JobName=not-ours`);
  await app.polls(2, 'lab');
  await app.json('kill', id);
  await app.rested(id);
  expect(site.calls('scancel')).toEqual([]);
  onLab(`scancel ${arrayId(run)}`);
});
