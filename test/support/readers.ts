// The real readers of merged files, and a merge without a server.
import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import { onTestFinished } from 'vitest';
import { merge } from '../../server/collect/merge';

export const fixture = (...parts) => join(import.meta.dirname, '../fixtures', ...parts);

export function scratch() {
  const folder = mkdtempSync(join(tmpdir(), 'chunkwatch-test-'));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

const run = (program, args, cwd) =>
  execFileSync(program, args, { cwd, encoding: 'utf8', env: { ...process.env, LC_ALL: 'C.UTF-8' } }).trim();

/** The script finds its arguments in `a`. */
export const r = (cwd, script, ...args) => run('Rscript', ['-e', `a <- commandArgs(TRUE)\n${script}`, ...args], cwd);
export const python = (cwd, script, ...args) =>
  run('/usr/bin/python3', ['-c', `import sys, numpy as np\na = sys.argv[1:]\n${script}`, ...args], cwd);

export const counted = (name, count) => ({ kind: 'count', name, count });

export function mergeFiles(files, axes, { along = {}, partial = false, folder = scratch(), name = 'merged' } = {}) {
  const output = { name, file: basename(files.find(Boolean)), along, keep: null };
  return merge({ axes, output, files, partial, folder }, () => {});
}
