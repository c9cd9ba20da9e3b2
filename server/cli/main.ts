#!/usr/bin/env node
import { CommanderError } from 'commander';
import { messageOf, UserError } from '../model/errors';
import { exitCodes, tell } from './output';
import { checkCommandName, program } from './program';

function exitCodeOf(error: unknown): number {
  if (error instanceof CommanderError) return error.exitCode === 0 ? 0 : exitCodes.badInput;
  tell(`chunkwatch: ${messageOf(error)}`);
  const code = error instanceof UserError ? error.code : 'internal';
  if (code === 'needs-login') return exitCodes.needsLogin;
  return ['bad-input', 'not-found', 'too-large'].includes(code) ? exitCodes.badInput : exitCodes.failed;
}

// A reader such as `head` may stop early.
process.stdout.on('error', () => process.exit());
// A server's log may lie on a disk that is full.
process.stderr.on('error', () => {});

try {
  checkCommandName(process.argv.slice(2));
  await program.parseAsync();
} catch (error) {
  process.exitCode = exitCodeOf(error);
}
// A server that failed to start may have left timers behind.
process.stdout.write('', () => process.stderr.write('', () => process.exit()));
