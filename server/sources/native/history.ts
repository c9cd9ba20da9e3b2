/** Rebuilds a native run from its folder, which holds all that it is. */
import { z } from 'zod';
import { ownFolder } from '../../formats/run-file';
import { type Attempt, failure, newAttempt, outcome, type Report } from '../../model/attempt/attempt';
import { maxChunks, totalChunks } from '../../model/run/axes';
import { badInput } from '../../model/errors';
import { toRanges } from '../../model/ranges';
import { adoptedSpec, type JobArray, type Run } from '../../model/run/run';
import { axisSchema } from '../../model/api/views';
import { foundAs, notSubmitted } from '../evidence';
import type { Follower, Surroundings } from '../follower';
import { attemptName, ownPath } from './layout';
import { readReports } from './observe';

const fileName = z.string().regex(/^\w[^/]*$/);
const runFile = z.object({
  ...{
    format: z.literal(1),
    id: z.string().regex(/^[a-z0-9]{6}$/),
    createdAt: z.number(),
    version: z.number().int(),
    origin: z.looseObject({}),
  },
  spec: z.looseObject({
    name: z.string(),
    axes: z.array(axisSchema).refine((axes) => totalChunks(axes) <= maxChunks),
    outputs: z.array(
      z.object({
        name: fileName,
        file: z.string().refine((file) => !file.split('/').includes('..')),
        along: z.record(z.string(), z.string()),
        keep: z.string().nullable(),
      }),
    ),
  }),
});

/** Of someone else's run, nothing is taken that could be run. */
export async function readDefinition(folder: string, { files }: Surroundings, isForeign: boolean) {
  const entries = await files.list({ path: `${folder}/${ownFolder}`, isHere: false }, '-maxdepth 1 -name run.json');
  const [stored] = await files
    .parse([entries?.get('run.json')], (bytes) => runFile.parse(JSON.parse(bytes.toString())))
    .catch(() => []);
  if (!stored) throw badInput(`${folder}/${ownFolder}/run.json is damaged, or was written by a newer chunkwatch.`);
  const { id, createdAt, version, spec, origin } = stored;
  const own = { id, createdAt, version, origin, spec: spec as unknown as Run['spec'] };
  return {
    source: 'native',
    folder,
    ...(isForeign ? { origin: { isForeign }, spec: adoptedSpec(spec.name, spec.axes, spec.outputs) } : own),
  };
}

/** All submissions, and the attempts of each chunk in order. */
export async function readHistory(run: Run, { files, host }: Surroundings) {
  const entries = await files.list(
    { path: `${ownPath(run)}/arrays`, isHere: false },
    '-maxdepth 2 \\( -name tasks -o -name array.json \\)',
  );
  const arrays: JobArray[] = [];
  const chunks = new Map<number, { attempt: Attempt; report: Report | undefined }[]>();
  for (let number = 1, entry; (entry = entries?.get(`${number}/array.json`)); number++) {
    const [described = '', tasks = ''] = await files.texts([entry, entries?.get(`${number}/tasks`)]);
    const array = { ...(JSON.parse(described) as JobArray), number };
    const attempts = [...tasks.matchAll(/^(\d+) CHUNK_INDEX='?(\d+)'? CHUNK_ATTEMPT='?(\d+)/gm)].map(
      ([, task, chunk, attempt]) => ({
        ...newAttempt(Number(chunk), Number(attempt), array, Number(task)),
        submittedAt: entry.changedAt,
      }),
    );
    const reports = await readReports(
      host,
      run,
      [],
      [{ array: number, chunks: toRanges(attempts.map(({ chunk }) => chunk)) }],
    );
    arrays.push({ ...array, jobId: [...reports.values()].find(({ jobId }) => jobId)?.jobId ?? null });
    // One that was taken back before it ran is replaced by the next of its number.
    for (const attempt of attempts)
      chunks.set(attempt.chunk, [
        ...(chunks.get(attempt.chunk) ?? []).slice(0, attempt.number - 1),
        { attempt, report: reports.get(attempt.chunk) },
      ]);
  }
  return { arrays, chunks };
}

/** What the job's own word shows, with no scheduler to ask. */
export function byReport(report: Report | undefined) {
  const {
    node = null,
    startedAt = null,
    endedAt = null,
    exitCode = null,
    peakBytes = null,
    phases = {},
    metrics = {},
    outputs = [],
  } = report ?? {};
  const figures = { node, startedAt, endedAt, exitCode, peakBytes, phases, metrics, outputs };
  if (report?.oomKilled)
    return { ...figures, ...failure('memory', 'The kernel killed one of its processes for memory.') };
  if (report?.signal) return { ...figures, ...failure('signal', `Its job was told to stop, with ${report.signal}.`) };
  if (report?.marked || (exitCode === 0 && report?.missingOutputs.length === 0))
    return { ...figures, ...outcome('done') };
  if (exitCode === null) return { ...figures, ...outcome(startedAt === null ? 'queued' : 'running') };
  return {
    ...figures,
    ...(exitCode === 0
      ? failure('output', 'It left an output out.')
      : failure('exit', `Its command exited with ${exitCode}.`)),
  };
}

/** Someone else's native run. */
export const watchedNative: Follower = {
  kind: 'follower',
  readsFiles: false,
  act: () => Promise.resolve({ reached: 0, skipped: 0 }),

  async observe(run, around) {
    const { chunks } = await readHistory(run, around);
    const sights = Array.from({ length: totalChunks(run.spec.axes) }, (_, i) => {
      const last = chunks.get(i + 1)?.at(-1);
      if (!last) return notSubmitted;
      const [name, seen] = [attemptName(last.attempt), byReport(last.report)];
      const outputs = seen.outputs.flatMap((output) => {
        const file = run.spec.outputs.find((one) => one.name === output.name)?.file;
        return file ? { ...output, place: { path: `${ownPath(run)}/out/${name}/${file}`, isHere: false } } : [];
      });
      return { ...seen, outputs, found: foundAs(name, { log: `${ownPath(run)}/logs/${name}.log` }) };
    });
    return { sights };
  },
};
