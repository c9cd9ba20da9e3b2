import { join } from 'node:path';
import { expect, test } from 'vitest';
import { allTasks, openQueue } from '../../server/schedulers/local/queue';
import { waitFor } from '../support/dashboard';
import { dashboard, standInDashboard } from '../support/fixtures';
import { until } from '../support/until';
import { spendWeekend } from '../support/weekend';

function onThisMachine(settings, whenOver) {
  const app = dashboard({ local: { slots: 8, poll: '300ms', filePoll: '200ms', relay: true, ...settings } }, whenOver);
  const liveJobs = () => {
    const queue = openQueue(join(app.home, 'local/queue'));
    const jobs = queue.all(`${allTasks} where state != 'ended'`).map(({ name }) => name);
    queue.close();
    return jobs;
  };
  return { app, cluster: 'local', site: { folder: app.folder, liveJobs } };
}

test.concurrent('with the server stopped, retries, further steps, a merge and the chunks beyond maxQueued go on', ({
  onTestFinished,
}) => spendWeekend(onThisMachine({ maxQueued: 6 }, onTestFinished), onTestFinished));

test.concurrent.for(process.env.ALL_STAND_INS ? ['lsf-10', 'volclava', 'pbs', 'torque'] : ['lsf-10'])(
  'so they do on the stand-in for %s',
  (flavour, { onTestFinished }) =>
    spendWeekend(standInDashboard(flavour, { relay: true, node: process.execPath }, onTestFinished), onTestFinished),
);

test.concurrent('a run that is killed and removed leaves nothing in the queue', async ({ onTestFinished }) => {
  const { app, site } = onThisMachine({}, onTestFinished);
  const id = await app.submit({ name: 'gone', command: waitFor('never') });
  await until(site.liveJobs, (names) => names.some((name) => name.endsWith('-timer')));
  await app.json('kill', id);
  await app.rested(id);
  await app.api(`/runs/${id}/remove`, { files: true });
  // One that was just standing by ends within a second.
  expect(site.liveJobs().filter((name) => name.endsWith('-timer'))).toEqual([]);
  await until(site.liveJobs, ({ length }) => length === 0);
});
