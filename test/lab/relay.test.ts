import { test } from 'vitest';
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
