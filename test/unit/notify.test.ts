// The settings of messages, their text, and the script that mails them.
import { spawnSync } from 'node:child_process';
import { chmodSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { describe, expect, onTestFinished, test } from 'vitest';
import { readConfig } from '../../server/formats/config-file';
import { readNotifyConfig } from '../../server/formats/notify-config';
import { withHiddenWebhook, withoutNotify, withWebhookBack } from '../../server/formats/notify-text';
import { loadRunFile, readRunFile } from '../../server/formats/run-file';
import { mailScript } from '../../server/hosts/mail';
import { noCounts } from '../../server/model/attempt/states';
import { siteOf } from '../../server/model/notify/settings';
import { newsOfRun } from '../../server/model/notify/text';
import { homeAt } from '../../server/system/paths';

const home = homeAt('/nowhere');
const address = 'https://hooks.invalid/T0/s3cret';
const clusters = readConfig(home, [], '');
const specOf = (runFile) => readRunFile(runFile, clusters)[0].specs[0];
const notifyIn = (text) => specOf({ file: null, folder: '/runs', text }).notify;

function scratch() {
  const folder = mkdtempSync(`${tmpdir()}/chunkwatch-test-`);
  onTestFinished(() => rmSync(folder, { recursive: true }));
  return folder;
}

test('a command runs in the folder of the file that names it, and "off" turns a channel off', () => {
  expect(readNotifyConfig(home, `notify: {webhook: ${address}, command: ./tell.sh}`)).toEqual({
    webhook: address,
    mail: null,
    command: { line: './tell.sh', folder: '/nowhere' },
  });
  expect(notifyIn('{name: a, command: b, notify: {mail: off, command: ./own.sh}}')).toEqual({
    mail: null,
    command: { line: './own.sh', folder: '/runs' },
  });
});

test.each([
  `notify: ${address}`,
  `notify: {${address}}`,
  `notify: {webhook:${address}}`,
  'notify: {webhook:hooks.invalid/s3cret}',
  'notify: {webhook: hooks.invalid/s3cret}',
  `notify: {webhook: ${address} ${address}}`,
  `notify: {webhook: [${address}]}`,
  `notify: {mail: ${address}}`,
  'notify: {mail: -s3cret@example.org}',
  `notify: {webhook: "${address}}`,
  `notify: {}\n] ${address}`,
  `notify:\n{webhook:${address}}`,
  `{webhook:${address}}`,
  `clusters: {north: {ssh: ${address}}}`,
])('the complaint about %j does not quote the address', (text) => {
  const read = () => readConfig(home, [], text);
  expect(read).toThrow(/config\.yaml:\d/);
  expect(read).not.toThrow(/s3cret/);
});

test.each([
  ['https://hooks.slack.com/services/s3cret', '….slack.com'],
  ['https://me:s3cret@ntfy.sh/s3cret', 'ntfy.sh'],
  ['https://s3cret.m.example.net', '….m.example.net'],
])('%s is shown as %s', (typed, shown) => expect(siteOf(typed)).toBe(shown));

test.each([
  `name: a\nnotify:\n  webhook: ${address} # ours\n  command: ./tell.sh\ncommand: b\n`,
  `name: a\r\nnotify:\r\n  webhook: >-\r\n    ${address}\r\n  command: ./tell.sh\r\ncommand: b\r\n`,
  `name: a\n# webhook: ${address}-old\n<<: {notify: {webhook: '${address}', command: ./tell.sh}}\ncommand: b`,
  JSON.stringify({ name: 'a', notify: { webhook: address, command: './tell.sh' }, command: 'b' }),
  `{name: a, "\\x6eotify": {webhook: ${address}, command: ./tell.sh}, command: b}`,
])('%j is shown without its address, which comes back, and is shared with no notify at all', (text) => {
  const shown = withHiddenWebhook(text, 'abc234');
  expect(shown + withoutNotify(text)).not.toContain('s3cret');
  expect(notifyIn(withWebhookBack(shown, (run) => (run === 'abc234' ? address : null)))).toEqual(notifyIn(text));
  expect(() => notifyIn(withWebhookBack(shown, () => null))).toThrow('is not known here');
  expect(notifyIn(withoutNotify(text)) ?? {}).toEqual({});
});

test('a run file with a webhook is never uploaded, and is warned of if others can read it', () => {
  const folder = scratch();
  const file = `${folder}/run.yaml`;
  const read = (more = '') => {
    writeFileSync(file, `name: a\ncommand: b\nnotify: {webhook: ${address}}\n${more}`);
    chmodSync(file, 0o644);
    return specOf(loadRunFile(file)).warnings;
  };
  expect(read()).toEqual([]);
  expect(() => read('upload: [.]')).toThrow('would copy this file');
  // The folder for temporary files may be closed itself.
  chmodSync(folder, 0o755);
  if (tmpdir() === '/tmp') expect(read()).toEqual([expect.stringContaining('run.yaml:3: notify: Others can read')]);
});

test("users' text mentions nobody, makes no link and no line, and leaves the command one that works", () => {
  const evil = '<!channel> @all `[x](y)\nz';
  const counts = { ...noCounts(), failed: 3 };
  const axes = [{ kind: 'values', name: 's', values: ['<a>', 'b', '@c'] }];
  const of = (group) => ({ address: 'abc234', axes, counts, group });
  const failures = [
    of({ cause: 'exit', count: 1, chunks: '2' }),
    of({ cause: 'memory', count: 2, chunks: '1,3', errorLine: evil, nextMemoryBytes: 8 * 2 ** 30 }),
  ];
  const run = { id: 'abc234', name: evil, state: 'failed', total: 3, counts };
  const message = newsOfRun('failed', run, failures, { notice: null, canResume: true });
  expect(message.run.name).toBe(evil);
  expect(message.text.replaceAll('\u200B', '_').split('\n')).toEqual([
    "‹!channel› @_all '[x]_(y) z has failed: 3 failed.",
    "2 failed, out of memory: s='‹a›', s=@_c.",
    "`‹!channel› @_all '[x]_(y) z`",
    'To run them again: `chunkwatch resume abc234 --only 1,3 --memory 8G`',
    'For 1 other failure: `chunkwatch status abc234`',
  ]);
});

describe('the mail script', () => {
  /** With a stand-in for the mail program, and no way to this machine's own. */
  function mailed(program, ...args) {
    const bin = scratch();
    const find = (tool) =>
      spawnSync('bash', ['-c', `type -P ${tool}`], { encoding: 'utf8', timeout: 10_000 }).stdout.trim();
    for (const tool of ['bash', 'cat', 'tr', 'grep', 'od', 'sed']) symlinkSync(find(tool), `${bin}/${tool}`);
    if (program) writeFileSync(`${bin}/${program}`, `#!${bin}/bash\nprintf '[%s]' "$@"; echo; cat`, { mode: 0o755 });
    const script = mailScript.replace(/^PATH=.*/, '');
    return spawnSync(`${bin}/bash`, ['-c', script, 'mail', ...args], {
      env: { PATH: bin },
      encoding: 'utf8',
      timeout: 10_000,
    });
  }

  test('keeps a subject in its header, in whole characters and short lines', () => {
    const subject = `${'größe 解析 '.repeat(9)}\r\nBcc: other@example.org`;
    const [head, body] = mailed('sendmail', 'me@example.org', subject, 'a\n.\n$(b)').stdout.split('\n\n');
    const words = [...head.matchAll(/=\?UTF-8\?Q\?(.*?)\?=/g)].map(([, bytes]) =>
      decodeURIComponent(bytes.replaceAll('=', '%')),
    );
    expect([words.join(''), body]).toEqual([subject.replace('\r\n', '  '), 'a\n.\n$(b)\n']);
    expect(head).toMatch(/^\[-i\]\[--\]\[me@example.org\]\nTo: me@example.org\nSubject: /);
    expect(head.split('\n').filter((line) => line.length > 76 || line.startsWith('Bcc'))).toEqual([]);
  });

  test.each(['mail', 'mailx'])('gives %s no line that it would obey', (program) => {
    const { stdout } = mailed(program, 'me@example.org', 'a\nb', '~s other\n.\nend');
    expect(stdout).toBe('[-s][a b][me@example.org]\n ~s other\n .\nend\n');
  });

  test('says so where there is no mail program, or no address', () => {
    expect(mailed(null, 'me@example.org', 'a', 'b')).toMatchObject({
      status: 127,
      stderr: expect.stringContaining('no sendmail, mail or mailx'),
    });
    expect(mailed('sendmail', '-t', 'a', 'b')).toMatchObject({ status: 1, stdout: '' });
  });
});
