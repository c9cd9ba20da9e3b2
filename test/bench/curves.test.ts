// 1,000 real chunks of 10,000 points each, beside the same run's grid.
import { appendFileSync, readFileSync } from 'node:fs';
import { setTimeout as pause } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { waitFor } from '../support/dashboard';
import { dashboard } from '../support/fixtures';
import { until } from '../support/until';
import { median, report, seconds } from './measure';
import { openBrowser, openRun } from './paper-run';

const curves = { query: '?tab=curves', paintsWith: 'stroke' };

test('opening 1,000 curves of 10,000 points', async () => {
  const app = dashboard({ local: { slots: 4 } });
  // Each has one spike, at a step of its own.
  const command = `awk -v n=$CHUNK_INDEX 'BEGIN { srand(n); for (i = 1; i <= 10000; i++)
    print "metric loss", i == 7 * n ? 4 : (0.1 + 2 * exp(-i / (500 + 3 * n))) * (1 + rand() / 10) }' >"$CHUNK_METRICS"`;
  const id = await app.submit({
    name: 'curves',
    axes: { lr: { count: 40 }, seed: { count: 25 } },
    groupBy: 50,
    command,
  });
  const isWhole = ({ lines }) => lines.filter(({ steps }) => steps.at(-1) === 10_000).length === 1000;
  await until(
    () => app.api(`/runs/${id}`),
    ({ state }) => state === 'done',
    900_000,
  );
  const { lines } = await until(() => app.api(`/runs/${id}/curve?name=loss`), isWhole, 900_000);
  expect(lines.filter(({ chunk, steps, values }) => steps[values.indexOf(4)] === 7 * chunk)).toHaveLength(1000);

  const browser = await openBrowser();
  const [times, bytes] = [{ grid: [], curves: [] }, []];
  for (let i = 0; i < 9; i++) {
    for (const tab of ['grid', 'curves']) {
      // A new context has an empty cache.
      const context = await browser.newContext();
      const opened = await openRun(context, app, id, tab === 'curves' ? curves : undefined);
      times[tab].push(opened.seconds);
      if (tab === 'curves') bytes.push(await opened.dataBytes());
      await context.close();
    }
  }
  report('Opening 1,000 curves of 10,000 points, against the grid', median(times.curves), median(times.grid), 2);
  report('The data of that page, against 1 MB', Math.max(...bytes) / 1e6, 1, 1, 'MB');
});

test('from a line of $CHUNK_METRICS to its curve', async () => {
  const app = dashboard({ local: { filePoll: '5s' } });
  const command = `echo "$CHUNK_METRICS" >"$CHUNK_RUN_DIR/file"; metric loss 1; metric loss 2; ${waitFor('go')}`;
  const id = await app.submit({ name: 'live', command });
  const run = await app.until(id, ({ series }) => series.curves.length > 0);
  const { page } = await openRun(await (await openBrowser()).newContext(), app, id, curves);
  const file = readFileSync(`${run.folder}/file`, 'utf8').trim();
  const delays = [];
  for (let i = 0; i < 8; i++) {
    // The first comes just after a reading, which is the worst moment.
    await pause(400 * Math.max(0, i - 1));
    appendFileSync(file, `metric loss ${i % 2 ? 1 : 'nan'}\n`);
    const isDrawn = (isNaN) => document.body.textContent.includes('ends in NaN') === isNaN;
    delays.push(await seconds(() => page.waitForFunction(isDrawn, i % 2 === 0)));
  }
  report('The longest time from a value to its curve, against filePoll and a second', Math.max(...delays), 6, 1);
});
