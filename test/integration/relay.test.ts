import { join } from 'node:path';
import { test } from 'vitest';
import { allTasks, openQueue } from '../../server/schedulers/local/queue';
import { dashboard } from '../support/fixtures';
import { spendWeekend } from '../support/weekend';

const local = (settings = {}) => ({ local: { slots: 8, poll: '300ms', filePoll: '200ms', relay: true, ...settings } });

function jobsOn({ home }) {
  return () => {
    const queue = openQueue(join(home, 'local/queue'));
    const jobs = queue.all(`${allTasks} where state != 'ended'`).map(({ name }) => name);
    queue.close();
    return jobs;
  };
}

test('with the server stopped, retries, further steps, a merge and the chunks beyond maxQueued go on', async () => {
  const app = dashboard(local({ maxQueued: 6 }));
  await spendWeekend({ app, cluster: 'local', target: join(app.folder, 'merged.csv'), jobsOf: jobsOn(app) });
});
