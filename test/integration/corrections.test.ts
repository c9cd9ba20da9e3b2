// A correction that is given as text, as the page does, and the file that the run was started from.
import { appendFileSync, chmodSync, readFileSync, statSync } from 'node:fs';
import { expect, onTestFinished, test } from 'vitest';
import { Dashboard } from '../support/dashboard';
import { runProgram } from '../support/programs';

const original = `name: own # by hand
command: echo bug
notify:
  webhook: "http://127.0.0.1:1/new-secret"
  # webhook: http://127.0.0.1:1/old-secret
`;

test('a correction is not undone by its file unasked, and is saved over nothing new unasked', async () => {
  const app = new Dashboard();
  onTestFinished(() => app.close());
  const file = app.write('run.yaml', original, 0o600);
  const { id, folder } = await app.json('submit', file);
  const shown = () => app.api(`/runs/${id}/file`);
  const correct = async (from, to) =>
    app.api(`/runs/${id}/resume`, { update: { text: (await shown()).text.replace(from, to) } });

  await correct('bug', 'mended');
  expect(await app.json('resume', id, '--update', file)).toMatchObject({
    changes: [],
    warnings: [expect.stringContaining('lacks a correction that was made in the page, which stays')],
  });
  expect(runProgram('bash', ['-c', `grep -rl secret '${folder}'; true`]).toString()).toBe('');

  await app.api(`/runs/${id}/save`, {});
  expect([readFileSync(file, 'utf8'), statSync(file).mode & 0o777]).toEqual([original.replace('bug', 'mended'), 0o600]);
  expect(await shown()).toMatchObject({ isUnsaved: false, hasFileChanged: false });

  await correct('mended', 'better');
  appendFileSync(file, 'maxRunning: 3\n');
  await expect(app.api(`/runs/${id}/save`, {})).rejects.toThrow('has been changed since the run read it');
  expect(readFileSync(file, 'utf8')).toContain('maxRunning: 3');
  expect(await app.cli('resume', id, '--update')).toMatchObject({
    code: 2,
    stderr: expect.stringMatching(/page:\n {2}- command: echo mended\n {2}\+ command: echo better\n.*--revert/),
  });
  expect((await app.json('resume', id, '--update', '--revert')).changes).toContain('  + echo mended');

  // The same change, made by hand, lets the file go on from there.
  await correct('mended', 'best');
  app.write('run.yaml', readFileSync(file, 'utf8').replace('mended', 'best'));
  await app.api(`/runs/${id}/resume`, { update: {} });
  app.write('run.yaml', readFileSync(file, 'utf8').replace('best', 'last'));
  expect((await app.api(`/runs/${id}/resume`, { update: {} })).changes).toContain('  + echo last');

  await correct('last', 'shared');
  chmodSync(app.folder, 0o755);
  app.write('run.yaml', 'half written');
  chmodSync(file, 0o644);
  expect((await app.api(`/runs/${id}/save`, { replace: true })).warnings).toEqual([
    expect.stringContaining('Others can read this file'),
  ]);
  expect(readFileSync(file, 'utf8')).toContain('echo shared');
});
