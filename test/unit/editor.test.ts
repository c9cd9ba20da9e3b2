import { expect, test } from 'vitest';
import { languagesOf, piecesOf } from '../../components/editor/colours';
import { completionAt } from '../../components/editor/completion';
import { withoutWebhooks } from '../../server/model/notify/settings';
import { keysIn } from '../../server/model/run/keys';
import { resourceReaders } from '../../server/model/run/resources';

test.each([
  ['name: x\nre‸', 'resources retry'],
  ['retry: {}\nre‸', 'resources'],
  ['re‸\nretry: {}', 'resources'],
  ['maxr‸', 'maxRunning'],
  ['resources:\n  cores: 2\n\n  # more\n  me‸', 'memory memoryHard'],
  ['resources: {cores: 2, ti‸}', 'time timeSoft'],
  ['resources: &big {hosts: [a, b],\n  q‸', 'queue'],
  ['resources: {time: 1h}\nta‸', 'table'],
  ['steps:\n  align:\n    a‸', 'after args axes atOnce'],
  ['steps:\n  sum: {each: [], retry: {h‸}}', 'holdAfter'],
  ['outputs:\n  tos: {file: "a, {b", k‸', 'keep'],
  ['axes:\n  año: {f‸', 'from files'],
  ['notify:\n  ‸', 'webhook mail command'],
  // Names, values, comments and shell code are the user's own.
  ['axes:\n  f‸', undefined],
  ['steps:\n  re‸', undefined],
  ['name: re‸', undefined],
  ['# re‸', undefined],
  ['resources: {queue: me‸', undefined],
  ['resources: {hosts: [n1, me‸', undefined],
  ['command: |\n  echo {\n  re‸', undefined],
  ['re‸try: {}', undefined],
])('the keys that fit in %j are %s', (typed, keys) => {
  const completion = completionAt(typed.replace('‸', ''), typed.indexOf('‸'));
  expect(completion?.choices.map(([key]) => key).join(' ')).toBe(keys);
});

test('every resource that is read has its key', () => {
  expect(keysIn('resources')).toEqual([...Object.keys(resourceReaders), 'extra']);
});

test('colours keep every character, and a block is shell code', () => {
  const lines = ["resources: {memory: 2G, queue: 'a#b'} # it's small", 'command: |', '  note: "at $X" a#b', 'name: x'];
  const pieces = languagesOf(lines, 'yaml').map((language, i) => piecesOf(lines[i], language));
  expect(pieces.map((line) => line.map(([text]) => text).join(''))).toEqual(lines);
  expect(pieces.map((line) => line.flatMap(([text, kind]) => (kind ? `${kind} ${text}` : [])))).toEqual([
    ['key resources', 'key memory', 'number 2G', 'key queue', "string 'a#b'", "comment # it's small"],
    ['key command'],
    ['string "at ', 'variable $X', 'string "'],
    ['key name'],
  ]);
});

test.each([
  'notify: {webhook: https://example.org/secret, mail: me@example.org',
  'notify:\n  "webhook": "https://example.org/secret"',
  'notify:\n  webhook: >-\n    https://example.org/secret',
  '# webhook: &old http://example.org/secret',
])("a draft is stored without its webhook's address: %j", (text) => {
  const command = '\ncommand: curl https://example.org/data';
  expect(withoutWebhooks(text + command)).toBe(text.replace(/http\S+secret/, 'hidden-as-in-draft') + command);
});
