// What every source must do, whichever tool's runs it reads.
import { mkdirSync, renameSync } from 'node:fs';
import { dirname } from 'node:path';
import { expect, test } from 'vitest';
import { Host } from '../../server/hosts/host';
import { linkToThisMachine } from '../../server/hosts/this-machine';
import { FolderGone } from '../../server/model/errors';
import { totalChunks } from '../../server/model/run/axes';
import { discover } from '../../server/sources/discover';
import { FolderReader } from '../../server/sources/folder-reader';
import { judgeChunks } from '../../server/sources/verdicts';
import { closing } from './fixtures';
import { runProgram } from './programs';
import { fixture, scratch } from './readers';

export function unpack(...archive) {
  const folder = scratch();
  runProgram('tar', ['--no-same-owner', '-xzf', fixture(...archive), '-C', folder]);
  return folder;
}

const fingerprint = (kind, path) =>
  kind.recognise && runProgram('find', [path, '-printf', '%p %s %T@\n'], { encoding: 'utf8' });

function contextWith(jobs) {
  const host = closing(new Host(() => Promise.resolve(linkToThisMachine()), ''));
  const config = { fileLatencyMs: 0, ecflow: 'off' };
  return { host, jobs, config, files: new FolderReader(host, host), readNotice: () => null };
}

/** Its origin has been through the database. */
async function adopted(kind, path, context) {
  const definition = await kind.adopt({ path, isHere: false, isForeign: false }, context);
  return { ...definition, origin: kind.originSchema.parse(JSON.parse(JSON.stringify(definition.origin))) };
}

async function look(kind, run, context) {
  const { chunks } = await kind.observe(run, context);
  const circumstances = { now: Date.now(), listedAt: Infinity, fileLatencyMs: 0, isForeign: false };
  const verdicts = await judgeChunks(chunks, context.files, circumstances);
  return verdicts.map(({ measured, ...verdict }) => ({ ...measured, ...verdict }));
}

/** Each chunk as the judge sees it. That is the same on a second look, and nothing is written. */
export async function judged(kind, path, jobs) {
  const context = contextWith(jobs);
  const before = fingerprint(kind, path);
  const run = await adopted(kind, path, context);
  const chunks = await look(kind, run, context);
  expect(await look(kind, run, context)).toEqual(chunks);
  expect(fingerprint(kind, path)).toBe(before);
  expect(chunks).toHaveLength(totalChunks(run.spec.axes));
  return chunks;
}

/** `sample` makes a run that the test may change, and gives its path, the user's jobs, and how many chunks are done. */
export function sourceContract(kind, sample) {
  test('gives evidence for each chunk, from which the judge finds those that are done', async () => {
    const { path, jobs, done } = sample();
    const chunks = await judged(kind, path, jobs);
    expect(chunks.filter(({ state }) => state === 'done')).toHaveLength(done);
    for (const { state, cause, evidence } of chunks) {
      expect(cause !== null).toBe(state === 'failed');
      if (cause) expect(evidence).toMatch(/\w/);
    }
  });

  test('keeps its origin whole through its schema, which refuses another', async () => {
    const { path, jobs } = sample();
    const context = contextWith(jobs);
    const { origin } = await kind.adopt({ path, isHere: false, isForeign: false }, context);
    expect(kind.originSchema.parse(origin)).toEqual(origin);
    expect(kind.originSchema.safeParse({ something: 'else' }).success).toBe(false);
  });

  test('reaches nothing when it is given no chunk', async () => {
    const { path, jobs } = sample();
    const context = contextWith({ ...jobs, act: () => expect.unreachable() });
    const run = await adopted(kind, path, context);
    const request = { memoryBytes: null, timeSeconds: null };
    expect((await kind.act(run, context, 'hold', new Map(), request)).reached).toEqual([]);
  });

  if (!kind.recognise) return;

  test('is recognised by its folder, and from the one above', async () => {
    const { path, jobs } = sample();
    for (const place of [path, dirname(path)])
      expect((await discover(contextWith(jobs).host, place)).runs).toMatchObject([{ kind, folder: path }]);
  });

  test('tells a folder that is gone from one that cannot be seen', async () => {
    const { path, jobs } = sample();
    const context = contextWith(jobs);
    const run = await adopted(kind, path, context);
    const above = dirname(path);
    renameSync(above, `${above}.away`);
    const unseen = await kind.observe(run, context).catch((error) => error);
    expect([unseen instanceof Error, unseen instanceof FolderGone]).toEqual([true, false]);
    mkdirSync(above);
    await expect(kind.observe(run, context)).rejects.toBeInstanceOf(FolderGone);
  });
}
