/** What every scheduler must do, as its users see it. `start` gives a dashboard and the name of its cluster. */
import { existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { readConfig } from '../../server/formats/config-file';
import { Connection } from '../../server/engine/clusters/connection';
import { reach } from '../../server/engine/clusters/remote';
import { systemClock } from '../../server/system/clock';
import { upload } from '../../server/hosts/upload';
import { noResources } from '../../server/model/run/run';
import { schedulerNames } from '../../server/schedulers';
import { jobScript } from '../../server/schedulers/job-script';
import { homeAt } from '../../server/system/paths';
import { waitFor } from './dashboard';
import { closing, states } from './fixtures';
import { allocate, countStart, linesOf } from './lab';
import { relayContract } from './relay-contract';
import { until } from './until';

const configOf = (app, name) => readConfig(homeAt(app.home), schedulerNames).find((one) => one.name === name);

/** The scheduler's adapter by itself. `records` are its own, of the jobs that have ended lately. */
async function adapterOf({ app, cluster: name }) {
  const home = homeAt(app.home);
  const config = configOf(app, name);
  const cluster = new Connection(
    config,
    reach(config, home, () => {}),
    systemClock,
    () => {},
  );
  closing({ close: () => cluster.host.close() });
  const scheduler = await cluster.scheduler();
  const since = cluster.host.now() - 120_000;
  // A scheduler with no accounting keeps ended jobs in its listing for a while.
  const records = async () =>
    (await scheduler.finished({ startedAfter: since, endedAfter: since })) ?? (await scheduler.list());
  return { config, cluster, scheduler, records };
}

/** An array of tasks that run `script`. */
async function submitArray(started, size, script, throttle = null) {
  const { config, cluster, scheduler, records } = await adapterOf(started);
  const request = { name: `contract${Date.now()}`, size, throttle, resources: noResources };
  const folder = `${config.workdir}/contract`;
  const { lines, task } = jobScript(scheduler, request, folder, null);
  const text = ['#!/bin/bash', ...lines, `task=${task}`, script, ''].join('\n');
  await upload(cluster.host, folder, [{ to: 'job.sh', text }]);
  const { kind, jobId: id, message } = await scheduler.submit(folder, request);
  expect([kind, message]).toEqual(['accepted', undefined]);
  closing({ close: () => scheduler.control('cancel', [{ id, task: null }]) });

  const ours = (jobs) =>
    jobs.filter((job) => job.id === id && job.name === request.name).sort((a, b) => a.task - b.task);
  const live = async () =>
    Object.fromEntries(
      ours(await scheduler.list()).flatMap((job) => (job.state === 'ended' ? [] : [[job.task, job.state]])),
    );
  return {
    scheduler,
    id,
    finished: async () => ours(await records()),
    order: (order, ...tasks) =>
      scheduler.control(
        order,
        tasks.map((number) => ({ id, task: number })),
      ),
    becomes: (expected) => until(live, (seen) => JSON.stringify(seen) === JSON.stringify(expected)),
  };
}

/** Each chunk notes how many run beside it, and waits for the test. */
const counted = `${countStart}
  touch "alive$CHUNK_INDEX"; set -- alive*; echo $# >>at-once
  ${waitFor('go$CHUNK_INDEX')}
  rm "alive$CHUNK_INDEX"`;

const letEnd = (folder, ...chunks) => chunks.forEach((chunk) => writeFileSync(join(folder, `go${chunk}`), ''));

const mostAtOnce = (folder) => Math.max(...linesOf(join(folder, 'at-once')).map(Number));

/** 200 MB for two cores, as a user of each scheduler would write it. */
const ownMemoryFlags = {
  slurm: '--mem-per-cpu=100M',
  sge: '-l h_vmem=100M',
  lsf: '-M 200',
  pbs: '-l select=1:ncpus=2:mem=200mb',
  torque: '-l mem=200mb',
};

export function schedulerContract(start) {
  relayContract(start, adapterOf);

  test('lists, throttles, holds, releases, suspends and cancels the tasks of an array', async () => {
    const array = await submitArray(await start(), 4, 'sleep 600', 1);
    await array.becomes({ 1: 'running', 2: 'queued', 3: 'queued', 4: 'queued' });
    const forbids = (order, task) => array.scheduler.forbids?.(order, { id: array.id, task });
    await array.order('cancel', 4);
    await (forbids('hold', 2) ? array.order('hold', null) : array.order('hold', 2, 3));
    await array.becomes({ 1: 'running', 2: 'held', 3: 'held' });
    if (!forbids('suspend', 1)) {
      await array.order('suspend', 1);
      await array.becomes({ 1: 'suspended', 2: 'held', 3: 'held' });
      await array.order('continue', 1);
    }
    await array.order('release', 2, 3);
    await array.becomes({ 1: 'running', 2: 'queued', 3: 'queued' });
    const { free, total } = await array.scheduler.slots();
    expect([total >= 8, free <= total]).toEqual([true, true]);
    await array.scheduler.setThrottle(array.id, 2);
    await array.becomes({ 1: 'running', 2: 'running', 3: 'queued' });
    await array.order('cancel', 1, 2, 3);
    await array.becomes({});
    await expect(array.order('cancel', 1, 4)).resolves.toBeUndefined();
    const [first] = await until(array.finished, (jobs) => jobs[0]?.task === 1 && jobs[0].ending);
    expect(first.ending.verdict).toBe('cancelled');
  });

  test('reports how each task ended', async () => {
    const array = await submitArray(await start(), 2, 'exit $((3 * (task - 1)))');
    const jobs = await until(array.finished, (seen) => seen.filter(({ ending }) => ending).length === 2);
    expect(jobs.map(({ ending }) => [ending.verdict, ending.exitCode])).toEqual([
      ['exited', 0],
      ['exited', 3],
    ]);
    expect(jobs[0].endedAt).toBeGreaterThanOrEqual(jobs[0].startedAt);
    expect(Math.abs(jobs[0].endedAt - Date.now())).toBeLessThan(600_000);
  });

  test('gives each way of failing its cause', async () => {
    const { app, cluster } = await start();
    const id = await app.submit({
      name: '7 ways: $(to) fail',
      cluster,
      axes: { way: ['fine', 'exit', 'requeue-code', 'signal', 'output', 'memory', 'time'] },
      resources: { memory: '250M', time: '15s' },
      retry: { memory: [] },
      outputs: { result: { file: 'result.txt' } },
      command: `${countStart}
        case $CHUNK_WAY in
          exit) echo 'Error: no such station' >&2; exit 3 ;;
          requeue-code) exit 99 ;;
          signal) bash -c 'kill -SEGV $$' ;;
          output) exit 0 ;;
          memory) ${allocate(600)} ;;
          time) sleep 600 ;;
        esac
        echo "$CHUNK_WAY" >"$CHUNK_OUT/result.txt"`,
    });
    const run = await app.rested(id, 200_000);
    expect(states(run)).toEqual([
      'done',
      'failed:exit',
      'failed:exit',
      'failed:signal',
      'failed:output',
      'failed:memory',
      'failed:time',
    ]);
    const attempts = run.chunks.map((chunk) => chunk.attempts[0]);
    expect(attempts.slice(0, 5).map(({ exitCode }) => exitCode)).toEqual([0, 3, 99, 139, 0]);
    expect(attempts[1].errorLine).toBe('Error: no such station');
    expect(readFileSync(join(run.collection.folder, 'result/1.txt'), 'utf8')).toBe('fine\n');
    expect(readFileSync(join(run.folder, 'starts'), 'utf8').split('\n').sort().join(' ')).toBe(
      ' 1.1 2.1 3.1 4.1 5.1 6.1 7.1',
    );
  });

  test('keeps hostile text as text in every name, value, path and log', async () => {
    const { app, cluster } = await start();
    const hostile = `-%j%J '"$(touch pwned)\`touch pwned\`; <b>\\n*!#&|é`;
    const { workdir, scheduler } = configOf(app, cluster);
    // A $ in config.yaml's paths would be taken for a variable, and Slurm is refused a backslash.
    const place = hostile.replace(scheduler === 'slurm' ? /[$\\]/g : '$', '');
    const { clusters } = parse(readFileSync(join(app.home, 'config.yaml'), 'utf8'));
    app.configure({ [cluster]: { ...clusters[cluster], workdir: `${workdir}/${place}` } });
    app.write(`${hostile}/${hostile}`, 'uploaded');
    const values = [`${hostile}\n#SBATCH -H\n#$ -h\n#BSUB -H\n#PBS -h\n`, '=1+1\u001b]0;title\u0007'];
    const id = await app.submit({
      ...{ name: hostile, cluster, axes: { v: values }, env: { TEXT: hostile }, retry: { memory: [] } },
      ...{ upload: [`./${hostile}`], directory: `./${hostile}` },
      outputs: { a: { file: `${hostile}.txt` } },
      command: `phase "$TEXT"; metric '=cmd()' 1 '<b>'; printf 'Error: %s' "$CHUNK_V"
        printf %s "$CHUNK_V|$(cat "./$TEXT")" >"$CHUNK_OUT/$TEXT.txt"; exit $((CHUNK_INDEX - 1))`,
    });
    const run = await app.rested(id);
    expect([states(run), run.folder]).toEqual([['done', 'failed:exit'], `${workdir}/${place}/${id}`]);
    expect(readFileSync(join(run.collection.folder, 'a/1.txt'), 'utf8')).toBe(`${values[0]}|uploaded`);
    expect(Object.keys(run.chunks[0].attempts[0].phases)).toContain(hostile);
    expect((await app.api(`/runs/${id}/chunks/1/log`)).text).toBe(`Error: ${values[0]}`);
    expect((await app.cli('status', id, '--csv')).stdout).toMatch(/,'=cmd\(\) \(<b>\)\n.*\n2,'=1\+1/s);
    expect((await app.cli('metrics', id, '--csv')).stdout).toMatch(/\n1,1,'=cmd\(\) \(<b>\),1,\S+,1\n2,1,/);
    expect((await app.cli('status', id, '--chunks')).stdout).not.toContain('\u001b');
    const planted = () => [workdir, app.folder].flatMap((folder) => readdirSync(folder, { recursive: true }));
    expect(planted().filter((path) => basename(path) === 'pwned')).toEqual([]);
    await app.api(`/runs/${id}/remove`, { files: true });
    expect(readdirSync(`${workdir}/${place}`)).toEqual([]);
  });

  test('keeps to maxRunning after a kill and a hold in the middle of an array, with the server stopped', async () => {
    const { app, cluster } = await start();
    const id = await app.submit({ name: 'gaps', cluster, axes: { n: { count: 8 } }, maxRunning: 2, command: counted });
    const { folder } = await app.until(id, (run) => run.counts.running === 2);
    await app.api(`/runs/${id}/kill`, { only: '4' });
    await app.api(`/runs/${id}/hold`, { only: '5' });
    await app.until(id, (run) => states(run).join() === 'running,running,queued,killed,held,queued,queued,queued');
    await app.polls(2, cluster);
    await app.cli('stop');
    // One place at a time comes free.
    for (const [i, chunk] of [1, 2, 3].entries()) {
      letEnd(folder, chunk);
      await until(() => linesOf(join(folder, 'at-once')).length >= i + 3);
    }
    letEnd(folder, 6, 7, 8);
    await app.cli('wait', id);
    expect(states(await app.run(id)).join()).toBe('done,done,done,killed,held,done,done,done');
    expect(linesOf(join(folder, 'starts')).sort()).toEqual(['1.1', '2.1', '3.1', '6.1', '7.1', '8.1']);
    expect(mostAtOnce(folder)).toBe(2);
  });

  test('a retry really asks for more, however the memory was asked for', async () => {
    const { app, cluster } = await start();
    const { config, records } = await adapterOf({ app, cluster });
    const flag = ownMemoryFlags[config.scheduler];
    const ids = [];
    for (const resources of [{ memory: '200M' }, ...(flag ? [{ extra: [flag] }] : [])])
      ids.push(
        await app.submit({ name: 'more', cluster, resources: { cores: 2, ...resources }, command: allocate(280) }),
      );
    for (const id of ids) {
      const [{ attempts }] = (await app.rested(id)).chunks;
      expect(attempts.map(({ cause, memoryBytes }) => [cause, memoryBytes >> 20])).toEqual([
        ['memory', 200],
        [null, 400],
      ]);
      const recorded = async () =>
        (await records()).flatMap((job) => (job.name.includes(id) ? job.memoryBytes >> 20 : [])).sort();
      await until(recorded, (megabytes) => megabytes.join() === '200,400');
    }
  });

  test('holds, kills and resumes, and keeps to maxRunning across arrays', async () => {
    const { app, cluster } = await start();
    const id = await app.submit({
      name: 'controls',
      cluster,
      axes: { n: { count: 8 } },
      maxRunning: 2,
      command: `echo $$ >"pid$CHUNK_INDEX"; ${counted}`,
    });
    const { folder } = await app.until(id, (run) => run.counts.running === 2 && existsSync(join(run.folder, 'alive1')));
    const pid = Number(readFileSync(join(folder, 'pid1'), 'utf8'));
    expect(await app.json('hold', id, '--only', '1,5-8')).toEqual({ reached: 4, skipped: 1 });
    // Chunk 3 starts in its place, perhaps before this test could see that it has gone.
    rmSync(join(folder, 'alive1'));
    expect(await app.json('kill', id, '--only', '1,4')).toEqual({ reached: 2, skipped: 0 });
    await app.until(id, (run) => states(run).join() === 'killed,running,running,killed,held,held,held,held');
    await until(
      () => existsSync(`/proc/${pid}`),
      (exists) => !exists,
    );

    expect(await app.json('resume', id)).toEqual({ reached: 6, skipped: 2 });
    await app.polls(3, cluster);
    letEnd(folder, 1, 2, 3, 4, 5, 6, 7, 8);
    const run = await app.rested(id);
    expect(run.state).toBe('done');
    expect(linesOf(join(folder, 'starts')).sort().join(' ')).toBe('1.1 1.2 2.1 3.1 4.2 5.1 6.1 7.1 8.1');
    expect(mostAtOnce(folder)).toBe(2);
  });
}
