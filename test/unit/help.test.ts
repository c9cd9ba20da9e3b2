import { describe, expect, test } from 'vitest';
import { checkCommandName, program } from '../../server/cli/program';
import { runProgram } from '../support/programs';

let printed = '';
let ran = null;
for (const command of [program, ...program.commands]) {
  command.configureOutput({ writeOut: (text) => (printed += text), writeErr: () => {} });
  if (command !== program) command.action(() => void (ran = command.name()));
}

/** Gives the command that would have run. */
function parse(...words) {
  [printed, ran] = ['', null];
  checkCommandName(words);
  program.parse(words, { from: 'user' });
  return ran;
}

/** Each as the words that a shell makes of it. */
function examplesIn(...words) {
  expect(() => parse(...words, '--help')).toThrow('outputHelp');
  const lines = printed.split(/^Examples?:$/m)[1].match(/^ {2}chunkwatch .*/gm) ?? [];
  const script = `chunkwatch() { printf '%s\\t' "$@"; echo; }\n${lines.join('\n')}`;
  return (runProgram('bash', ['-c', script], { encoding: 'utf8' }).match(/.+/g) ?? []).map((line) =>
    line.trimEnd().split('\t'),
  );
}

describe('--help', () => {
  test.each(program.commands.map((command) => command.name()))('of %s has examples of it, which parse', (name) => {
    expect(new Set(examplesIn(name).map((words) => parse(...words)))).toEqual(new Set([name]));
  });

  test('alone has the first steps', () => {
    expect(examplesIn().map((words) => parse(...words))).toEqual(['demo', 'connect', 'submit']);
  });
});

test.each([
  ['stauts sweep --json', 'no command "stauts". Did you mean "status"?'],
  ['help colect', 'no command "colect". Did you mean "collect"?'],
  ['frobnicate', 'no command "frobnicate". See "chunkwatch --help".'],
  ['submit run.yaml --dryrun', 'Did you mean --dry-run?'],
  ['--prot 8000', 'Did you mean --port?'],
  ['resume sweep --cause memroy', 'Did you mean "memory"?'],
])('"%s" is refused with advice', (line, advice) => {
  expect(() => parse(...line.split(' '))).toThrow(advice);
});
