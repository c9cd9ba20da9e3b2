import { spawn } from 'node:child_process';
import { homedir } from 'node:os';
import type { Link } from './link';

export function linkToThisMachine(): Link {
  let close = () => {};
  const closed = new Promise<string>((resolve) => {
    close = () => resolve('The link was closed.');
  });
  return {
    transport: null,
    closed,
    close,
    open(command) {
      // A group of its own, so that closing it also ends a command that hangs.
      const child = spawn('/bin/sh', ['-c', command], {
        cwd: homedir(),
        detached: true,
        stdio: ['pipe', 'pipe', 'ignore'],
      });
      child.on('error', (error) => child.stdout.destroy(error));
      return Promise.resolve({
        input: child.stdin,
        output: child.stdout,
        close() {
          if (child.pid && child.exitCode === null && child.signalCode === null) process.kill(-child.pid, 'SIGKILL');
        },
      });
    },
  };
}
