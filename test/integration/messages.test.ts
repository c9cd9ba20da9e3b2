// Messages from the built server, to a webhook on loopback, a stand-in for sendmail, and a script.
import { existsSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { stringify } from 'yaml';
import { ownFolder } from '../../server/model/steps/folders';
import { closing, dashboard } from '../support/fixtures';
import { webhookReceiver } from '../support/receiver';
import { until } from '../support/until';

const textOf = (path) => (existsSync(path) ? readFileSync(path, 'utf8') : '');

async function withNotify(notifyAt: (url: string) => object, whenOver) {
  const hook = closing(await webhookReceiver(), whenOver);
  const app = dashboard(undefined, whenOver);
  app.write('bin/sendmail', `#!/bin/bash\ncat >>${app.folder}/mailed\n`, 0o755);
  const local = { poll: '200ms', filePoll: '100ms', setup: `export PATH=${app.folder}/bin:$PATH` };
  app.write('home/config.yaml', stringify({ notify: notifyAt(hook.url), clusters: { local } }));
  return { app, hook };
}

const settled = (app, holds) =>
  until(
    () => app.api('/notify'),
    ({ messages }) => holds(messages),
  );

test.concurrent('a failure is told on each channel, and once to a webhook that hung until the server was killed', async ({
  onTestFinished,
}) => {
  const notifyAt = (url) => ({ webhook: `${url}/s3cret`, mail: 'me@example.org', command: 'cat >>told' });
  const { app, hook } = await withNotify(notifyAt, onTestFinished);
  hook.answer = null;
  const id = await app.submit({ name: 'a "b" $(c)', command: 'echo "Error: no input" >&2; exit 3' });
  await settled(app, (messages) => messages.filter(({ state }) => state === 'sent').length === 2);
  await app.killServer();
  hook.answer = 200;
  const shown = await app.cli('notify');
  await settled(app, (messages) => messages.every(({ state }) => state === 'sent'));

  const told = JSON.parse(textOf(`${app.home}/told`));
  expect(told).toMatchObject({ event: 'failed', run: { id, name: 'a "b" $(c)', state: 'failed', total: 1 } });
  expect(told.text).toContain(`\`Error: no input\`\nTo run it again: \`chunkwatch resume ${id}\``);
  expect(hook.got).toMatchObject([
    { path: '/s3cret', body: told, headers: { 'content-type': 'application/json', 'x-message': '{{.text}}' } },
  ]);
  expect(textOf(`${app.folder}/mailed`).match(/^Subject: .*/gm)).toEqual([
    'Subject: [chunkwatch] a "b" $(c) has failed: 1 failed.',
  ]);
  expect(shown.stdout).toMatch(/webhook +at 127\.0\.0\.1 .*Handed to the mail program on local/s);

  hook.answer = 404;
  await app.api('/notify/settings', {
    mail: '',
    command: 'echo "cannot reach https://hooks.invalid/s3cret" >&2; exit 2',
  });
  const tested = await app.cli('notify', '--test', '--json');
  expect([tested.code, JSON.parse(tested.stdout).map(({ problem }) => problem)]).toEqual([
    1,
    ['The webhook answered 404, Not Found.', 'The command exited with 2. cannot reach https://…'],
  ]);
  expect(shown.stdout + textOf(`${app.home}/server.log`)).not.toContain('s3cret');
});

test.concurrent("a run file's webhook stays in the database, and a folder's command is never run", async ({
  onTestFinished,
}) => {
  const { app, hook } = await withNotify((url) => ({ webhook: `${url}/general` }), onTestFinished);
  const id = await app.submit({ name: 'own', command: 'exit 1', notify: { webhook: `${hook.url}/s3cret` } });
  const { folder } = await app.rested(id);
  const { text } = await app.api(`/runs/${id}/file`);
  const resumed = await app.api(`/runs/${id}/resume`, { update: { text: text.replace('exit 1', 'exit 2') } });
  await until(() => hook.got.length === 2);
  const changed = text.replace(/hidden\S+/, `${hook.url}/s3cret-2`);
  const preview = await app.api(`/runs/${id}/changes`, { text: changed });
  expect([hook.got.map(({ path }) => path), preview.at(-1)]).toEqual([
    ['/s3cret', '/s3cret'],
    'notify.webhook: changed',
  ]);

  const routes = [`/runs/${id}?chunks=true`, `/runs/${id}/file`, `/runs/${id}/events`, '/notify'];
  const answers = await Promise.all([...routes.map((route) => app.api(route)), app.api('/plan', { text })]);
  const files = readdirSync(folder, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  const written = files.map(({ parentPath, name }) => textOf(`${parentPath}/${name}`));
  expect(JSON.stringify([answers, resumed, preview, written])).not.toContain('s3cret');
  expect(['', '/chunkwatch.db'].map((name) => statSync(app.home + name).mode & 0o077)).toEqual([0, 0]);

  const record = `${folder}/${ownFolder}/run.json`;
  const stored = JSON.parse(textOf(record));
  stored.spec.notify = { command: { line: 'touch ran', folder: app.folder } };
  stored.origin.text = 'name: own\ncommand: exit 3\nnotify: {command: touch ran}\n';
  stored.origin.file = null;
  await app.api(`/runs/${id}/remove`, {});
  writeFileSync(record, JSON.stringify(stored));
  await app.json('adopt', folder);
  await app.rested(id);
  await app.api(`/runs/${id}/resume`, { update: {} });
  await until(() => hook.got.length === 3);
  const { messages } = await app.api('/notify');
  expect([hook.got[2].path, messages.map(({ channel }) => channel)]).toEqual(['/general', Array(3).fill('webhook')]);
});
