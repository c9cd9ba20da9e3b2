// 400 × 250 chunks, beside ecFlow with a suite of the same shape.
import { setTimeout as pause } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { startEcflow } from '../support/ecflow';
import { closing, dashboard } from '../support/fixtures';
import { until } from '../support/until';
import { median, megabytes, race, report, seconds } from './measure';
import { openBrowser, openRun, paperRun, socketTo } from './paper-run';
import { openTabs } from './tabs';

const [across, down] = [400, 250];
const times = (count, make) => Array.from({ length: count }, (_, i) => make(i));
// Scattered, as real failures are, so that the grid does not compress to nothing.
const fails = (chunk) => chunk > 6000 && Math.imul(chunk, 0x9e3779b1) >>> 24 === 0;

/** As startR writes it, each chunk is a family that holds its place, with one task. `bare` has only the tasks. */
async function measureEcflow(bare = false) {
  const files = dashboard();
  const { client, pid, close } = closing(await startEcflow(files.folder));
  const idle = megabytes(pid, 'VmRSS');
  const family = (axis, i, inside) =>
    `family ${axis}_CHUNK_${i}\nedit ${axis.toUpperCase()} ${i}\n${inside}endfamily\n`;
  const column = times(down, (j) => (bare ? `task b_CHUNK_${j}\n` : family('b', j, 'task Chunk\n'))).join('');
  client(
    `--load=${files.write('suite.def', `suite s\n${times(across, (i) => family('a', i, column)).join('')}endsuite\n`)}`,
  );
  client('--begin=s');
  const complete = (i) =>
    client('--force=complete', `/s/a_CHUNK_${i % across}/b_CHUNK_${i >> 2}${bare ? '' : '/Chunk'}`);
  const force = await seconds(() => times(1000, complete));
  const [state] = await race([() => client('--get_state')]);
  expect(client('--get_state').match(/task \w+ # .*state:complete/g)).toHaveLength(1000);
  const memory = megabytes(pid, 'VmHWM');
  await close();
  return { force, state, memory, added: memory - idle };
}

/** The server is stopped while the files are written, so that its next look is due at once and finds them all. */
async function takeIn({ slurm, app, id, view, becomes }) {
  slurm.start(1000);
  await becomes(({ counts }) => counts.running === 1000);
  const [socket, { done }] = [socketTo(app, id), (await view()).counts];
  await app.polls(1, 'lab');
  await pause(1500);
  process.kill(app.server.pid, 'SIGSTOP');
  slurm.finish(1000);
  await pause(1000);
  const told = new Promise((resolve) => socket.on('run', ({ counts }) => counts.done === done + 1000 && resolve(null)));
  process.kill(app.server.pid, 'SIGCONT');
  return seconds(() => told).finally(() => socket.close());
}

test('100,000 chunks', async () => {
  const [ecflow, bare] = [await measureEcflow(), await measureEcflow(true)];
  const run = await paperRun({ a: { count: across }, b: { count: down } });
  const { slurm, app, id, view, becomes, flow, idleMegabytes } = run;
  await becomes(({ counts }) => counts.queued === across * down);
  await app.polls(1, 'lab');

  const intakes = [await takeIn(run), await takeIn(run), await takeIn(run)];
  report('Taking in 1,000 finished chunks, against 1,000 ecflow_client --force', median(intakes), ecflow.force, 0.05);

  slurm.start(2000);
  await flow(500, () => slurm.ended.length >= 30_000, { fails });
  await becomes(({ counts }) => counts.done + counts.failed === slurm.ended.length);
  await app.polls(2, 'lab');
  const browser = await openBrowser();
  const [paints, paintsAtRest, data] = [[], [], []];
  for (let i = 0; i < 14; i++) {
    const isAtRest = i >= 9;
    // A new context has an empty cache.
    const context = await browser.newContext();
    const opened = await openRun(context, app, id, { restMs: isAtRest ? 1000 : 0 });
    (isAtRest ? paintsAtRest : paints).push(opened.seconds);
    data.push(await opened.dataBytes());
    await context.close();
  }
  report('The grid painted, against ecflow_client --get_state', median(paints), ecflow.state, 0.5);
  report('The same, against a suite of bare tasks', median(paints), bare.state, 0.5);
  report('The same, in a window that has finished opening', median(paintsAtRest), bare.state);
  report("The run page's first data, against the allowance", Math.max(...data) / 1000, 200, 1, 'kB');

  let spared = across * down;
  const killTimes = async () => {
    const all = [];
    for (; all.length < 60; await pause(331)) {
      all.push(1000 * (await seconds(() => app.api(`/runs/${id}/kill`, { only: `${spared--}` }))));
    }
    return all.sort((a, b) => a - b);
  };
  const idle = await killTimes();
  // Each job that starts and each that ends is one change.
  const flowUntil = async (isOver) => {
    const before = slurm.ended.length;
    const lasted = await seconds(() => flow(500, isOver, { fails }));
    return `${Math.round((2 * (slurm.ended.length - before)) / lasted)} changes a second`;
  };
  for (const inWindows of [false, true]) {
    const tabs = await openTabs(browser, app, id, 10, inWindows);
    const inView = (await tabs.inEach('document.hidden')).filter((hidden) => !hidden).length;
    expect(inView).toBe(inWindows ? 10 : 1);
    const [title] = await tabs.inEach('document.title');
    const longest = [];
    let load, busy;
    // These chunks must be taken to their end anyway, so the rounds add no time.
    while (longest.length < (inWindows ? 1 : 3)) {
      const endAt = Date.now() + 20_000;
      longest.push(await tabs.longestTaskDuring(async () => (load = await flowUntil(() => Date.now() > endAt))));
    }
    expect(await tabs.inEach('document.title')).not.toContain(title);
    const what = `The longest task in 10 tabs, ${inView} in view, at ${load} (${longest.join(', ')})`;
    report(what, median(longest), 100, inWindows ? null : 1, 'ms');
    if (!inWindows) {
      [load] = await Promise.all([flowUntil(() => busy), killTimes().then((all) => (busy = all))]);
      report(`A kill's answer with those tabs, at ${load}, against idle`, median(busy), median(idle), 3, 'ms');
      report('The same, at the 90th percentile', busy[54], idle[54], null, 'ms');
    }
    await tabs.close();
  }

  const { page } = await openRun(await browser.newContext(), app, id);
  await flow(500, () => slurm.ended.length === across * down - 120, { fails });
  const { counts } = await becomes(({ state }) => state !== 'running');
  const failed = slurm.ended.filter(({ code }) => code).length;
  expect(counts).toMatchObject({ done: across * down - 120 - failed, failed, killed: 120 });
  await page.getByRole('tab', { name: 'Timing' }).click();
  await page.locator('.recharts-surface').first().waitFor();
  await until(async () => (await app.api(`/runs/${id}/profile`)).phases.run.count === (await view()).counts.done);
  const peak = megabytes(app.server.pid, 'VmHWM');
  report('Peak memory, against ecflow_server', peak, ecflow.memory, 1, 'MB');
  report('The same, against a suite of bare tasks', peak, bare.memory, null, 'MB');
  report('What the run adds to an idle server, against what those add', peak - idleMegabytes, bare.added, 1, 'MB');
});
