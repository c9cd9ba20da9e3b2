/** A registry's states, which follow getStatus(). */
import { basename } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { z } from 'zod';
import { Damaged } from '../../formats/bytes';
import { badInput, FolderGone, FolderReplaced } from '../../model/errors';
import { membersOf, totalChunks } from '../../model/run/axes';
import { adoptedSpec } from '../../model/run/run';
import { type Entries, outputOf } from '../folder-reader';
import type { ChunkFiles, Definition, Jobs, RunEvidence, SourceContext, SourceRun, Target } from '../source';
import { jobInfo, jobNear, measuredByScheduler, notSubmitted } from '../tool-jobs';
import { axesOf, type Registry, type Row, readRegistry, readUpdates } from './registry';

export const originSchema = z.object({
  isForeign: z.boolean(),
  /** Each registry draws its own, unless the user gives one. A run of schema 2 gets it at its next look. */
  seed: z.number().nullish(),
});

export type Origin = z.infer<typeof originSchema>;

async function look(folder: string, { files }: SourceContext) {
  const entries = await files.list({ path: folder, isHere: false }, '-maxdepth 2');
  // A save that is under way may not be readable yet.
  const [newer] = await files.parse([entries.get('registry.new.rds')], (bytes) =>
    readRegistry(bytes).catch(() => undefined),
  );
  const [registry] = newer
    ? [newer]
    : await files.parse([entries.get('registry.rds')], readRegistry).catch((error: unknown) => {
        throw error instanceof Damaged ? badInput(`${folder}/registry.rds ${error.message}.`) : error;
      });
  if (registry) return { entries, registry };
  throw entries.has('registry.new.rds')
    ? new Error(`${folder}/registry.rds is being written.`)
    : new FolderGone(`The registry is gone: ${folder}`);
}

export async function adoptRegistry({ path, isForeign }: Target, context: SourceContext): Promise<Definition<Origin>> {
  const { registry } = await look(path, context);
  if (registry.count === 0) throw badInput(`The registry ${path} has no jobs yet. Define them with batchMap() first.`);
  const results = { name: 'results', file: 'result.rds', along: {}, keep: null, apart: true };
  return {
    folder: path,
    origin: { isForeign, seed: registry.seed },
    spec: adoptedSpec(basename(path), axesOf(registry), [results]),
  };
}

/** One that was made anew with the same seed and the same jobs is taken for the old one, run again. */
function isAnother({ origin, spec }: SourceRun<Origin>, { seed, rows }: Registry): boolean {
  if (origin.seed !== undefined && origin.seed !== seed) return true;
  const columns = spec.axes.flatMap(membersOf).flatMap((axis) => (axis.kind === 'values' ? axis : []));
  const total = totalChunks(spec.axes);
  const given = (values: [string, string | undefined][]) => Object.fromEntries(values.filter(([, value]) => value));
  return [...rows.values()].some(({ id, parameters }) => {
    const known = given(columns.map(({ name, values }) => [name, values[id - 1]]));
    return id <= total && !isDeepStrictEqual(known, given(Object.entries(parameters)));
  });
}

const logOf = ({ logFile, hash }: Row) => `logs/${basename(logFile ?? `${hash}.log`)}`;

function evidenceOf(row: Row | undefined, folder: string, entries: Entries, jobs: Jobs): ChunkFiles {
  if (!row) return { info: null, result: { kind: 'stopped', detail: null } };
  const { id, submittedAt, startedAt, endedAt, error, hash } = row;
  if (submittedAt === null) return notSubmitted;
  const [, batchId = '', task] = /^(.*?)(?:_(\d+))?$/.exec(row.batchId ?? '') ?? [];
  const ref = { id: batchId, task: task ? Number(task) : null };
  const job = jobNear(jobs, ref, submittedAt);
  const info = jobInfo(hash ?? '', {
    job: batchId ? { ...ref, name: job?.name ?? null } : null,
    log: `${folder}/${logOf(row)}`,
    memoryBytes: job?.memoryBytes ?? null,
    script: entries.get(`jobs/${hash}.job`)?.path ?? null,
  });
  const measured = { ...measuredByScheduler(job), submittedAt };
  if (endedAt === null)
    return { info, measured, job, proof: 'result', sentAt: submittedAt, log: entries.get(logOf(row)) };

  const mark = `[batchtools job.id=${id}]`;
  const result = error === null ? entries.get(`results/${id}.rds`) : undefined;
  return {
    info: { ...info, logMarks: [`Starting job ${mark}`, `${error === null ? 'successfully' : 'exception'} ${mark}`] },
    result:
      error === null
        ? { kind: 'succeeded', detail: null }
        : { kind: 'error', detail: 'Its function raised an error.', message: error },
    measured: {
      ...measured,
      startedAt,
      endedAt,
      peakBytes: row.peakBytes ?? measured.peakBytes,
      phases: {
        queue: Math.max(0, (startedAt ?? endedAt) - submittedAt) / 1000,
        run: (endedAt - (startedAt ?? endedAt)) / 1000,
      },
      outputs: result ? [outputOf('results', result)] : [],
    },
  };
}

// The reader gives the same object while the file is unchanged, so each version is compared once.
const compared = new WeakSet<Registry>();

export async function observe(run: SourceRun<Origin>, context: SourceContext): Promise<RunEvidence<Origin>> {
  const { folder, origin, spec } = run;
  const { entries, registry } = await look(folder, context);
  if (!compared.has(registry) && isAnother(run, registry))
    throw new FolderReplaced(`${folder} now holds another registry. For that one: chunkwatch adopt ${folder}`);
  compared.add(registry);
  const rows = new Map(registry.rows);
  const unmerged = [...entries].filter(([name]) => /^updates\/.*\.rds$/.test(name));
  const updates = await context.files.parse(
    unmerged.map(([, entry]) => entry),
    (bytes) => readUpdates(bytes).catch(() => []),
  );
  for (const [i, [name]] of unmerged.entries()) {
    for (const update of updates[i] ?? []) {
      const row = rows.get(update.id);
      if (row && name.startsWith(`updates/${row.hash}-`)) rows.set(row.id, { ...row, ...update });
    }
  }
  const total = totalChunks(spec.axes);
  const hasGrown = registry.count > total;
  return {
    chunks: Array.from({ length: Math.max(registry.count, total) }, (_, i) =>
      evidenceOf(rows.get(i + 1), folder, entries, context.jobs),
    ),
    grown:
      hasGrown || origin.seed === undefined
        ? { ...(hasGrown && { axes: axesOf(registry) }), origin: { ...origin, seed: registry.seed } }
        : undefined,
    stall: { reason: 'Some of its jobs have not been submitted.', remedy: origin.isForeign ? null : 'unfinished' },
  };
}
