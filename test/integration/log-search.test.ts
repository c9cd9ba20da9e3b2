// What is found in a log where it lies is what the page finds in it.
import {
  mkdirSync,
  mkdtempSync,
  rmSync,
  symlinkSync,
  truncateSync,
  writeFileSync,
  appendFileSync,
  existsSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, describe, expect, test } from 'vitest';
import { findAll, styledText } from '../../components/chunk/logText';
import { Host } from '../../server/hosts/host';
import { fileLog } from '../../server/hosts/log';
import { printWhole } from '../../server/hosts/read-part';
import { searchLog } from '../../server/hosts/search-log';
import { linkToThisMachine } from '../../server/hosts/this-machine';

const folder = mkdtempSync(join(tmpdir(), 'chunkwatch-test-'));
const host = new Host(() => Promise.resolve(linkToThisMachine()), '');
afterAll(() => {
  host.close();
  rmSync(folder, { recursive: true });
});

function written(name: string, text: string) {
  writeFileSync(join(folder, name), text);
  return join(folder, name);
}

const planted = join(folder, 'planted');
const signs = ['a.*b', '[x]', '^$', '\\n', '\\', '{2}', 'a|b', '(?)', '+', '/', '"', "'", '&', '-e', '%s', ' '];
const log = `Écart élevé: ÉCART, écart
\u001b[01;31m\u001b[Kerror: \u001b[m\u001b[Kno data; Error: no data
loss 9\rloss 8\rloss 7\r
epoch 1 loss=nan\r\u001b[A
\u001b]0;title\u0007ti\u001b[?25lm\u001b(Be \u001b]8;;file:///a\u001b\\link\u001b]8;;\u001b\\ed
aaaa aXb 31m
${signs.join('\n')} $(touch ${planted}) \`touch ${planted}\`
no line end`;

describe.each(['gawk', 'mawk'].filter((awk) => existsSync(`/usr/bin/${awk}`)))('with %s', (awk) => {
  mkdirSync(join(folder, awk));
  symlinkSync(`/usr/bin/${awk}`, join(folder, awk, 'awk'));
  const usingIt = { must: (script: string) => host.must(`PATH=${join(folder, awk)}:$PATH\n${script}`) } as Host;

  test('any text is counted as the page counts it, and stays text', async () => {
    const print = printWhole(written("it's a log", log));
    const words = [
      'écart',
      'ERROR: no data',
      'loss',
      'loss 8',
      'aa',
      '31m',
      'line end',
      'absent',
      'nan',
      'title',
      'time linked',
      '[a',
    ];
    for (const text of [...words, ...signs, `$(touch ${planted})`, `\`touch ${planted}\``]) {
      const { before } = await searchLog(usingIt, print, { text, from: 1e6 });
      expect(before.count, text).toBe(findAll(styledText(log).text, text).length);
    }
    expect(existsSync(planted)).toBe(false);
  });

  test('a match that an end of the part on show cuts lies outside it', async () => {
    const print = printWhole(written('five', 'hit hit\nhit hit hit\n'));
    expect(await searchLog(usingIt, print, { text: 'hit', from: 5, to: 14 })).toEqual({
      before: { count: 2, first: 0, last: 4 },
      after: { count: 2, first: 12, last: 16 },
    });
  });
});

test("of a log that chunks share, only the chunk's own lines are searched", async () => {
  const path = written('shared', 'hit\nBEGIN\nhit\nEND\nhit\n');
  const { before } = await fileLog(host, path, ['BEGIN', 'END']).search({ text: 'hit', from: 100 });
  expect(before).toEqual({ count: 1, first: 6, last: 6 });
});

test('a match is found past a hole, and a log that cannot be read is not said to have none', async () => {
  const path = written('holed', '');
  truncateSync(path, 20e6);
  appendFileSync(path, 'hit\n');
  expect((await fileLog(host, path).search({ text: 'hit', from: 0, to: 10 })).after.first).toBe(20e6);
  await expect(searchLog(host, 'echo gone >&2; false', { text: 'hit', from: 0 })).rejects.toThrow('gone');
});
