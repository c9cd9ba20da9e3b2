// The real readers of merged files, and a merge without a server.
import { mkdtempSync, readFileSync, renameSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import { onTestFinished } from 'vitest';
import { merge } from '../../server/collect/merge';
import { pydataPath } from './machine.js';
import { runProgram } from './programs';

export const fixture = (...parts) => join(import.meta.dirname, '../fixtures', ...parts);

export function scratch() {
  const folder = mkdtempSync(join(tmpdir(), 'chunkwatch-test-'));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

const run = (program, args, cwd) =>
  runProgram(program, args, { cwd, encoding: 'utf8', env: { ...process.env, LC_ALL: 'C.UTF-8' } }).trim();

/** The script finds its arguments in `a`. */
export const r = (cwd, script, ...args) => run('Rscript', ['-e', `a <- commandArgs(TRUE)\n${script}`, ...args], cwd);
export const python = (cwd, script, ...args) =>
  run('/usr/bin/python3', ['-c', `import sys, numpy as np\na = sys.argv[1:]\n${script}`, ...args], cwd);

/** The same in today's Python, with xarray, pandas and pyarrow, which test/support/python.sh installs. */
export function pydata(cwd, script, ...args) {
  // After pandas has read Parquet, pyarrow's threads can deadlock Python's usual exit (apache/arrow#50482).
  const exit = 'sys.stdout.flush(); os._exit(0)';
  const whole = `import os, sys, json, numpy as np\na = sys.argv[1:]\n${script}\n${exit}`;
  return run(pydataPath, ['-W', 'ignore', '-c', whole, ...args], cwd);
}

export const valued = (name, values) => ({ kind: 'values', name, values: values.map(String) });
export const counted = (name, count) => ({ kind: 'count', name, count });

export function mergeJob(files, axes, { partial = false, folder = scratch(), name = 'merged', ...more } = {}) {
  const output = { name, file: basename(files.find(Boolean)), along: {}, keep: null, ...more };
  return { runId: 'test', axes, output, files, partial, folder };
}

/** Gives the last result, which is the merged one where there is also a folder of files. */
export async function mergeFiles(files, axes, options = {}) {
  const job = mergeJob(files, axes, options);
  const { drafts, gaps } = await merge(job, () => {});
  const paths = drafts.map(({ stem, extension }) => join(job.folder, stem + extension));
  drafts.forEach(({ path }, i) => renameSync(path, paths[i]));
  const { notes = [], warnings = [], isFolder } = drafts.at(-1) ?? {};
  return { path: paths.at(-1) ?? null, isFolder, gaps, notes, warnings };
}

export const runScript = (cwd, path, ...args) =>
  path.endsWith('.R') ? run('Rscript', [path, ...args], cwd) : pydata(cwd, readFileSync(path, 'utf8'), ...args);
