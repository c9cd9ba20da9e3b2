import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { Dashboard, waitFor } from '../support/dashboard';

const app = new Dashboard();
afterAll(() => app.close());

const states = ({ chunks }) => chunks.map(({ state }) => state).join(' ');
const reaches = (id, expected) => app.until(id, (run) => states(run) === expected);

test('commands choose chunks by their values, and name them so', async () => {
  app.write('samples.csv', 'sample,group\nC01,"a=b,c"\nC02,"a=b,c"\nT01,t\n');
  const ledger = join(app.folder, 'ledger');
  const command = `echo "$CHUNK_SAMPLE/$CHUNK_SEED" | tee -a ${ledger}
    case $CHUNK_SAMPLE/$CHUNK_SEED in C01/007) exit 3 ;; T01/*) ${waitFor('never')} ;; esac`;
  const runFile = { name: 'chosen', axes: { seed: ['7', '007'] }, table: 'samples.csv', command };
  const id = await app.submit(runFile, '--where', 'group=a=b,c', '--where', 'seed=007');
  await reaches(id, 'held failed held done held held');

  const [status, log, listed, csv, vague, slip, unsaid] = await Promise.all([
    app.cli('status', id),
    app.cli('logs', id, 'sample=C02', 'seed=007'),
    app.json('status', id, '--where', 'sample=T01'),
    app.cli('status', id, '--csv', '--where', 'sample=C02'),
    app.cli('logs', id, 'sample=C02'),
    app.cli('kill', id, '--where', 'sample=T1'),
    app.cli('done', id),
  ]);
  expect(status.stdout).toContain('\n  seed=007 sample=C01\n');
  expect(status.stdout).toContain(`chunkwatch resume ${id} --where seed=007 --where sample=C01`);
  expect(log.stdout).toBe('C02/007\n');
  expect(listed.chunks.map(({ index }) => index)).toEqual([5, 6]);
  expect(csv.stdout.match(/^\d+/gm)).toEqual(['3', '4']);
  expect([vague, slip, unsaid]).toMatchObject([
    { code: 2, stderr: expect.stringContaining('Also give seed.') },
    { code: 2, stderr: expect.stringContaining('The nearest is "T01".') },
    { code: 2, stderr: expect.stringContaining('Say which chunks are done') },
  ]);
  await expect(app.api(`/runs/${id}/kill`, { where: [] })).rejects.toThrow('at least one');

  expect(await app.json('resume', id, '--where', 'sample=T01', '--where', 'sample=C02', '--only', '5-6')).toMatchObject(
    {
      reached: 2,
    },
  );
  await app.until(id, () => readFileSync(ledger, 'utf8').match(/T01/g)?.length === 2);
  await app.json('kill', id, '--where', 'seed=7', '--where', 'group=t');
  await app.json('done', id, '--where', 'sample=C01', '--where', 'seed=007');
  await reaches(id, 'held done held done killed running');
  expect(readFileSync(ledger, 'utf8').trim().split('\n').sort()).toEqual(['C01/007', 'C02/007', 'T01/007', 'T01/7']);
  expect((await app.api(`/runs/${id}/events`)).map(({ text }) => text)).toEqual(
    expect.arrayContaining([
      'Killed chunk seed=7 sample=T01.',
      'Resumed 2 chunks (seed=7 sample=T01, seed=007 sample=T01).',
    ]),
  );
});
