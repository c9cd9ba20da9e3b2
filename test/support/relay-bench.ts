/** Runs a scheduler's `RelayCommands` where each of its programs gives a prepared answer. */
import { spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, mkdtempSync, symlinkSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { expect } from 'vitest';
import { isPending } from '../../server/model/cluster/job';
import { noResources } from '../../server/model/run/run';
import { linesOf } from './lab';
import { scratch } from './readers';
import { lastVerdicts, relayFunctions, tasksListed } from './relay-commands';

export const onPath = (name) =>
  process.env.PATH.split(delimiter)
    .map((folder) => join(folder, name))
    .find(existsSync);

/** Sites have any of these. */
export const awks = [...new Set(['mawk', 'gawk', 'busybox', 'awk'].flatMap((name) => onPath(name) ?? []))].slice(0, 3);

export const plainRequest = { name: 'relay', size: 1, plain: true, throttle: null, resources: noResources };

export const says = (stdout, stderr = '', code = 0) => ({ stdout, stderr, code });

const programs = 'squeue sacct scancel scontrol qstat qacct qselect qsub qdel bjobs bhist bsub bkill'.split(' ');

/** Gives a function that runs a command. `answers` is by program, and one that has none is not installed. */
export function bench(relay, awk = awks[0]) {
  const folder = scratch();
  const bin = join(folder, 'bin');
  mkdirSync(bin);
  symlinkSync(awk, join(bin, 'awk'));
  const install = (name, text) => writeFileSync(join(bin, name), `#!/bin/sh\n${text}\n`, { mode: 0o755 });
  // A Mac has none.
  install('timeout', 'shift; exec "$@"');
  for (const name of programs) {
    const answer = `[ -e ${name}.out ] || exit 127; cat ${name}.out; printf %s "$${name}_said" >&2; exit "$${name}_code"`;
    install(name, `echo "${name} $*" >>calls; ${answer}`);
  }
  writeFileSync(join(folder, 'commands.sh'), relayFunctions(relay, plainRequest));
  return (answers, ...words) => {
    const cwd = mkdtempSync(join(folder, 'call'));
    const env = { PATH: `${bin}${delimiter}${process.env.PATH}` };
    writeFileSync(join(cwd, 'job.sh'), '');
    for (const [name, { stdout, stderr, code }] of Object.entries(answers)) {
      writeFileSync(join(cwd, `${name}.out`), stdout);
      Object.assign(env, { [`${name}_said`]: stderr, [`${name}_code`]: code });
    }
    const script = '. ../commands.sh; "relay_$@"';
    const { status, stdout } = spawnSync('bash', ['--norc', '-c', script, '-', ...words], {
      cwd,
      env,
      timeout: 30_000,
      encoding: 'utf8',
    });
    return { code: status, stdout, calls: linesOf(join(cwd, 'calls')) };
  };
}

const isNamed = ({ name }) => /^[\w.-]+$/.test(name);

/** `list` must have each live job whose name could be one of ours, and no job that has ended. */
export function expectListed({ code, stdout }, jobs) {
  const live = jobs.filter(({ state }) => state !== 'ended');
  const lineOf = ({ id, name, task, state }) =>
    `${id} ${name} ${task ?? 1} ${isPending(state) || state === 'error' ? 'waiting' : 'started'}`;
  const listed = tasksListed(stdout).filter((line) => isNamed({ name: line.split(' ')[1] }));
  // Of a name with a newline, the first line is listed.
  const broken = live.filter(({ name }) => name.includes('\n')).map(({ id }) => id);
  expect([code, listed.filter((line) => !broken.includes(line.split(' ')[0]))]).toEqual([
    0,
    live.filter(isNamed).map(lineOf).sort(),
  ]);
}

const known = ['memory', 'time', 'node', 'cancelled', 'exited'];

/** A hint counts only as a cancellation, which is never retried. */
export const expected = (ending) =>
  known.includes(ending?.verdict) && (!ending.isHint || ending.verdict === 'cancelled') ? ending.verdict : 'other';

export const namesOf = (jobs) => [...new Set(jobs.filter(isNamed).map(({ name }) => name))];

/** `endings` must say what the reader says of each ended task, and of any other nothing but `again`. */
export function expectEndings({ stdout }, jobs) {
  const told = Object.entries(lastVerdicts(stdout)).filter(([, verdict]) => verdict !== 'again');
  const last = new Map(jobs.filter(isNamed).map((job) => [`${job.name} ${job.task ?? 1}`, job]));
  const ended = [...last].filter(([, { state }]) => state === 'ended');
  expect(Object.fromEntries(told)).toEqual(
    Object.fromEntries(ended.map(([key, { ending }]) => [key, expected(ending)])),
  );
}

/** The verdict of the first notice that `grep` finds in each output. */
export function noticesIn({ notices }, outputs) {
  const folder = scratch();
  const files = outputs.map((_, i) => String(i));
  for (const file of files) writeFileSync(join(folder, file), outputs[file]);
  const found = notices.map(([pattern]) => {
    const { stdout, stderr } = spawnSync('grep', ['-lE', '-e', pattern, ...files], {
      cwd: folder,
      timeout: 30_000,
      encoding: 'utf8',
    });
    expect(stderr).toBe('');
    return stdout.split('\n');
  });
  return files.map((file) => notices.find((_, i) => found[i].includes(file))?.[1] ?? null);
}

/** Every way to take one item from each list. */
export const combinations = (...lists) =>
  lists.reduce((rows, list) => rows.flatMap((row) => list.map((item) => [...row, item])), [[]]);
