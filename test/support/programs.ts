import { execFileSync } from 'node:child_process';

/**
 * Runs a program to its end, and gives its output. No test's time limit can interrupt this, so it has one of its own,
 * which leaves room for the slowest baseline of the benchmarks.
 */
export const runProgram = (program, args = [], options = {}) =>
  execFileSync(program, args, { timeout: 600_000, killSignal: 'SIGKILL', ...options });
