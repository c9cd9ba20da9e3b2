/** Reads a run's folder, which holds all that the run is. */
import { z } from 'zod';
import { readEpoch } from '../../formats/metric-lines';
import { mustInFolder } from '../../hosts/absence';
import type { Host } from '../../hosts/host';
import { endOf } from '../../hosts/read-files';
import { axisSchema } from '../../model/api/axis-views';
import { badInput } from '../../model/errors';
import { batches } from '../../model/lists';
import { maxChunks, totalChunks } from '../../model/run/axes';
import type { JobArray } from '../../model/run/job-array';
import type { RunSpec } from '../../model/run/run';
import { quote } from '../../model/text';
import { attemptName, enter, ownPath, relayFolderOf } from './layout';
import type { Holds, PlacedAttempt, RawTraces, StagedArray, StoredRun } from './run-folder';
import { withoutMessages } from './unshared';

/** Checks the keys that become paths or sizes here, and keeps the rest as chunkwatch wrote it. */
const trustedIf = <Value>(shape: z.ZodRawShape) => z.custom<Value>((value) => z.object(shape).safeParse(value).success);

const storedRun = z.object({
  id: z.string().regex(/^[a-z0-9]{6}$/),
  createdAt: z.number(),
  version: z.number().int(),
  origin: z.looseObject({}),
  spec: trustedIf<RunSpec>({
    name: z.string(),
    step: z.object({ name: z.string().regex(/^[\p{L}\p{N}_][^/]*$/u), after: z.array(z.string()) }).optional(),
    axes: z.array(axisSchema).refine((axes) => totalChunks(axes) <= maxChunks),
    outputs: z.array(
      z.object({
        name: z.string().regex(/^[\p{L}\p{N}_][^/]*$/u),
        file: z.string().refine((file) => !file.split('/').includes('..')),
        along: z.record(z.string(), z.string()),
        keep: z.string().nullable(),
        as: z.string().optional(),
      }),
    ),
  }),
});

/** A run file with steps has no spec of its own. */
const storedRuns = z
  .looseObject({ format: z.literal([1, 2]), steps: z.array(z.unknown()).default([]) })
  .transform((whole) => [...(whole.spec === undefined ? [] : [whole]), ...whole.steps])
  .pipe(z.tuple([storedRun], storedRun));

const storedArray = trustedIf<JobArray>({
  name: z.string(),
  output: z.string().regex(/^[\w%.-]+$/),
  resources: z.object({}),
});

const ranges = z.array(z.tuple([z.int().min(1), z.int().max(maxChunks)]));
const storedHolds = z.object({ arrays: z.int(), held: ranges, killed: ranges, skipped: ranges.optional() });

function parsed<Value>(schema: z.ZodType<Value>, text: string, path: string): Value {
  try {
    return schema.parse(JSON.parse(text));
  } catch {
    throw badInput(`${path} is damaged, or was written by a newer chunkwatch.`);
  }
}

async function textOf(host: Host, folder: string, name: string): Promise<string> {
  return (await mustInFolder(host, `${enter(folder)}\n[ ! -e ${name} ] || cat ${name}`)).stdout.toString();
}

export async function readRuns(host: Host, folder: string): Promise<[StoredRun, ...StoredRun[]]> {
  const [first, ...others] = parsed(storedRuns, await textOf(host, folder, 'run.json'), `${ownPath(folder)}/run.json`);
  return [withoutMessages(first), ...others.map(withoutMessages)];
}

export async function readHolds(host: Host, folder: string): Promise<Holds | null> {
  const text = await textOf(host, folder, 'holds.json');
  return text === '' ? null : parsed(storedHolds, text, `${ownPath(folder)}/holds.json`);
}

// job.sh is written last, so an array that lacks it was never submitted. Five fields each, ended by NUL.
const listArrays = (folder: string, after: number) => `
[ ! -e run.json ] || head -c 200 run.json; printf '\\0'
[ ! -e ${quote(relayFolderOf(folder))} ] || printf relay; printf '\\0'
[ ! -e arrays ] || [ -r arrays/. ] || { echo "$PWD/arrays cannot be read." >&2; exit 1; }
for script in arrays/*/job.sh; do
  folder=\${script%/*} number=\${folder#*/}
  case $number in *[!0-9]*) continue ;; esac
  [ "$number" -gt ${after} ] || continue
  printf '%s\\0%s\\0' "$number" "$(date -r "$script" +%s)"
  [ ! -e "$folder/array.json" ] || cat "$folder/array.json" || exit; printf '\\0'
  [ ! -e "$folder/tasks" ] || LC_ALL=C cut -d ' ' -f 1-4 "$folder/tasks" || exit; printf '\\0'
  [ ! -e "$folder/job-id" ] || cat "$folder/job-id"; printf '\\0'
done`;

export async function readArrays(host: Host, folder: string, after: number) {
  const { stdout } = await mustInFolder(host, enter(folder) + listArrays(folder, after));
  const [head = '', relay, ...fields] = stdout.toString().split('\0').slice(0, -1);
  const arrays = [...batches(fields, 5)].map(([number, seconds, described = '', tasks = '', id]): StagedArray => {
    const array = parsed(storedArray, described, `${ownPath(folder)}/arrays/${number}/array.json`);
    const lines = [
      ...tasks.matchAll(/^(\d+) CHUNK_INDEX='?(\d+)'? CHUNK_ATTEMPT='?(\d+)'?(?: CHUNKWATCH_DIGEST='?(\d+))?/gm),
    ];
    return {
      array: { ...array, number: Number(number), jobId: id?.trim() || null },
      stagedAt: 1000 * Number(seconds),
      attempts: lines.map(([, task, chunk, nth, digest]) => ({
        task: Number(task),
        chunk: Number(chunk),
        number: Number(nth),
        inputs: digest === undefined ? null : Number(digest),
      })),
    };
  });
  return {
    version: Number(/"version":(\d+)/.exec(head)?.[1] ?? 0),
    hasRelay: relay !== '',
    arrays: arrays.sort((a, b) => a.array.number - b.array.number),
  };
}

// Four fields each, ended by NUL, which is taken out of the texts.
const tracer = `
${endOf()}
trace() {
  end_of "logs/$1.log"
  [ ! -s "logs/$1.log" ] || wc -c <"logs/$1.log"; printf '\\0'
  end_of "arrays/$2"
  end_of "status/$1.alive"
}`;

export async function readTraces(host: Host, folder: string, attempts: readonly PlacedAttempt[]) {
  const traces = new Map<number, RawTraces>();
  for (const batch of batches(attempts, 200)) {
    const calls = batch.map((attempt) => `trace ${attemptName(attempt)} ${attempt.array}/${attempt.output}`);
    const { stdout } = await mustInFolder(host, [enter(folder), tracer, ...calls].join('\n'));
    const fields = stdout.toString().split('\0');
    batch.forEach(({ chunk }, i) => {
      const [logTail = '', logBytes, schedulerOutput = '', alive = ''] = fields.slice(4 * i, 4 * i + 4);
      traces.set(chunk, { logTail, logBytes: Number(logBytes), schedulerOutput, aliveAt: readEpoch(alive) });
    });
  }
  return traces;
}
