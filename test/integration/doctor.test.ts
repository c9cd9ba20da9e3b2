import { expect, test } from 'vitest';
import { dashboard, standInDashboard } from '../support/fixtures';

test.each(['lsf-10', 'pbs'])("on %s, the doctor's job deletes the job that it submits", async (flavour) => {
  const { app } = standInDashboard(flavour);
  const { findings } = await app.json('doctor', 'lab', '--job');
  expect(findings.at(-1)).toMatchObject({ check: 'submitting', result: 'ok' });
  expect((await app.api('/jobs')).map(({ name, state }) => `${name.split('-')[0]} ${state}`).sort()).toEqual([
    'chunkwatch done',
    'trial killed',
  ]);
});

test("on this machine, the doctor's job submits one that no listing ever has", async () => {
  const app = dashboard();
  const { findings } = await app.json('doctor', 'local', '--job');
  expect(findings.at(-1)).toMatchObject({ check: 'submitting', result: 'ok' });
  expect((await app.api('/jobs')).map(({ state }) => state)).toEqual(['done']);
});
