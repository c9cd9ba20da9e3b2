import { expect, test } from 'vitest';
import { waitFor } from '../support/dashboard';
import { labDashboard } from '../support/fixtures';
import { spendWeekend } from '../support/weekend';

test.concurrent.for(['slurm', 'sge'])(
  '%s: a run goes on to its end with the server stopped',
  async (scheduler, { onTestFinished }) => {
    const settings = { maxQueued: 7, node: process.execPath, relay: { resources: { memory: '300M' } } };
    const { app, site } = labDashboard(scheduler, settings, onTestFinished);
    await spendWeekend({ app, cluster: 'lab', site }, onTestFinished);
  },
);

test.concurrent('where a node may not submit, the run says so, and what would wait', async ({ onTestFinished }) => {
  const { app, site } = labDashboard('slurm', { relay: { every: '1s' } }, onTestFinished);
  site.fault('sbatch', `[ "$ENVIRONMENT" != BATCH ] || { echo 'Access/permission denied' >&2; exit 1; }; real "$@"`);
  const steps = { a: { command: waitFor('never') }, b: { after: 'a', command: 'true' } };
  const id = await app.submit({ name: 'refusing', cluster: 'lab', steps });
  expect((await app.until(id, ({ away }) => away.problem)).away).toEqual({
    goesOn: false,
    waits: ['retries', 'later steps'],
    problem: 'It could not submit from its node: Access/permission denied',
  });
});
