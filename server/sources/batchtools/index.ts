/** batchtools' registries. States follow getStatus(); a resume goes through batchtools itself. */
import { basename } from 'node:path';
import { Damaged } from '../../formats/bytes';
import { failure, outcome, type Place, secondsRun } from '../../model/attempt/attempt';
import { coordinatesOf, totalChunks } from '../../model/run/axes';
import { badInput } from '../../model/errors';
import { batches } from '../../model/lists';
import { readLogSigns } from '../../model/attempt/log-signs';
import { adoptedSpec } from '../../model/run/run';
import { csvLine, oneLine, quote } from '../../model/text';
import { mebibyte } from '../../model/units';
import { actOnLive, explained, figuresOf, foundAs, jobNear, notSubmitted, withoutResult } from '../evidence';
import { type Entries, outputOf } from '../folder-reader';
import type { Definition, FolderOrigin, Follower, Sight, Surroundings } from '../follower';
import { axesOf, type Row, readRegistry, readUpdates } from './registry';

async function look(folder: string, { files }: Surroundings) {
  const entries = await files.list({ path: folder, isHere: false }, '-maxdepth 2');
  // A save that is under way may not be readable yet.
  const [newer] = await files.parse([entries?.get('registry.new.rds')], (bytes) =>
    readRegistry(bytes).catch(() => undefined),
  );
  const [registry] = newer
    ? [newer]
    : await files.parse([entries?.get('registry.rds')], readRegistry).catch((error: unknown) => {
        throw error instanceof Damaged ? badInput(`${folder}/registry.rds ${error.message}.`) : error;
      });
  if (!entries || !registry) throw new Error(`The registry is gone: ${folder}`);
  return { entries, registry };
}

export async function adoptRegistry({ path }: Place, around: Surroundings, isForeign: boolean): Promise<Definition> {
  const { registry } = await look(path, around);
  if (registry.count === 0) throw badInput(`The registry ${path} has no jobs yet. Define them with batchMap() first.`);
  const results = { name: 'results', file: 'result.rds', along: {}, keep: null, apart: true };
  return {
    source: 'batchtools',
    folder: path,
    origin: { isForeign },
    spec: adoptedSpec(basename(path), axesOf(registry), [results]),
  };
}

const logOf = ({ logFile, hash }: Row) => `logs/${basename(logFile ?? `${hash}.log`)}`;

function sightOf(
  row: Row | undefined,
  folder: string,
  entries: Entries,
  around: Surroundings,
  origin: FolderOrigin,
): Sight {
  if (!row) return { ...outcome('killed'), found: null };
  const { id, submittedAt, startedAt, endedAt, error, hash } = row;
  if (submittedAt === null) return notSubmitted;
  const [, batchId = '', task] = /^(.*?)(?:_(\d+))?$/.exec(row.batchId ?? '') ?? [];
  const ref = { id: batchId, task: task ? Number(task) : null };
  const job = jobNear(around.jobs, ref, submittedAt);
  const mark = `[batchtools job.id=${id}]`;
  const found = foundAs(hash ?? '', {
    ...{
      job: batchId ? { ...ref, name: job?.name ?? null } : null,
      log: `${folder}/${logOf(row)}`,
      memoryBytes: job?.memoryBytes ?? null,
    },
    script: entries.get(`jobs/${hash}.job`)?.path ?? null,
  });
  const known = { ...figuresOf(job), submittedAt, found };
  if (endedAt === null) return { ...known, ...withoutResult(job, submittedAt, around, origin) };

  const phases = {
    queue: Math.max(0, (startedAt ?? endedAt) - submittedAt) / 1000,
    run: (endedAt - (startedAt ?? endedAt)) / 1000,
  };
  const ended = { ...known, startedAt, endedAt, phases, peakBytes: row.peakBytes ?? known.peakBytes };
  const ownPart = {
    ...found,
    logMarks: [`Starting job ${mark}`, `${error === null ? 'successfully' : 'exception'} ${mark}`] as [string, string],
  };
  const result = entries.get(`results/${id}.rds`);
  if (error === null)
    return { ...ended, found: ownPart, ...outcome('done'), outputs: result ? [outputOf('results', result)] : [] };
  return {
    ...ended,
    found: ownPart,
    ...failure(readLogSigns(error).memoryLine ? 'memory' : 'exit', 'Its function raised an error.'),
    errorLine: oneLine(error).slice(0, 300),
  };
}

// Without its configuration, batchtools would take live jobs for expired, and run jobs on the login node.
const resubmission = `
arguments <- commandArgs(TRUE); folder <- arguments[1]
changed <- Filter(Negate(is.na), list(memory = as.numeric(arguments[2]), walltime = as.numeric(arguments[3])))
suppressMessages(library(batchtools))
near <- file.path(c(readRDS(file.path(folder, "registry.rds"))$work.dir, dirname(folder)), "batchtools.conf.R")
settings <- c(near[file.exists(near)], findConfFile())[1]
if (is.na(settings)) stop("no batchtools.conf.R lies in the work folder of the registry, beside it, or in your home")
setwd(dirname(settings))
registry <- suppressMessages(loadRegistry(folder, conf.file = settings, writeable = TRUE))
if (registry$cluster.functions$name == "Interactive") stop(settings, " names no scheduler")
idle <- setdiff(as.integer(arguments[-(1:3)]), c(findOnSystem()$job.id, findDone()$job.id))
asked <- registry$status$resource.id[match(idle, registry$status$job.id)]
for (group in split(seq_along(idle), paste(asked))) {
  stored <- registry$resources$resources[match(asked[group[1]], registry$resources$resource.id)][[1]]
  suppressMessages(submitJobs(idle[group], resources = modifyList(as.list(stored), changed)))
}
cat("submitted", length(idle), "\\n")`;

export const batchtools: Follower = {
  kind: 'follower',
  readsFiles: true,
  resumeWarning:
    'Resuming writes to the registry. If you have it open in R, it turns read-only there until you call loadRegistry() again.',

  async observe({ folder, origin, spec }, around) {
    const { entries, registry } = await look(folder, around);
    const rows = new Map(registry.rows);
    const unmerged = [...entries].filter(([name]) => /^updates\/.*\.rds$/.test(name));
    const updates = await around.files.parse(
      unmerged.map(([, entry]) => entry),
      (bytes) => readUpdates(bytes).catch(() => []),
    );
    for (const [i, [name]] of unmerged.entries()) {
      for (const update of updates[i] ?? []) {
        const row = rows.get(update.id);
        if (row && name.startsWith(`updates/${row.hash}-`)) rows.set(row.id, { ...row, ...update });
      }
    }
    const ids = Array.from({ length: Math.max(registry.count, totalChunks(spec.axes)) }, (_, i) => i + 1);
    const seen = ids.map((id) => sightOf(rows.get(id), folder, entries, around, origin as FolderOrigin));
    const expired = ids.map((id, i) => (seen[i]?.state === 'failed' && !seen[i].errorLine ? rows.get(id) : undefined));
    const ends = await around.files.ends(expired.map((row) => row && entries.get(logOf(row))));
    return {
      sights: seen.map((sight, i) => (expired[i] ? explained(sight, ends[i] ?? '') : sight)),
      grown: registry.count > totalChunks(spec.axes) ? { axes: axesOf(registry) } : undefined,
    };
  },

  async act({ folder }, { jobs, host }, action, chunks, { memoryBytes, timeSeconds }) {
    const { result, others } = await actOnLive(jobs, action, chunks);
    if (action !== 'resume')
      return others.length > 0 ? { ...result, note: 'Only submitted jobs can be reached.' } : result;
    let { reached } = result;
    // batchtools pauses after each submission, and a command has 50 seconds.
    for (const ids of batches(others, 15)) {
      const words = [
        folder,
        String(memoryBytes ? Math.ceil(memoryBytes / mebibyte) : 'NaN'),
        String(timeSeconds ?? 'NaN'),
      ];
      const { stdout, stderr, code } = await host.runLoggedIn(
        `Rscript - ${words.map(quote).join(' ')} ${ids.join(' ')} <<'END'${resubmission}\nEND`,
      );
      if (code === 127)
        throw badInput(
          'Rscript is not on the PATH there. Add it to the cluster\'s "setup". Example: setup: module load R',
        );
      if (code !== 0) throw new Error(`batchtools could not submit: ${oneLine(stderr).slice(-400)}`);
      reached += Number(/^submitted (\d+)/m.exec(stdout)?.[1] ?? 0);
    }
    return { ...result, reached };
  },

  summarise({ spec: { axes } }, _merged, attempts) {
    const rows = attempts.map((attempt, i) => {
      const file = attempt?.state === 'done' ? `results/${i + 1}.rds` : null;
      return csvLine([
        ...Object.values(coordinatesOf(axes, i + 1)),
        attempt?.state ?? 'waiting',
        attempt && secondsRun(attempt),
        attempt?.errorLine,
        file,
      ]);
    });
    return {
      name: 'jobs',
      extension: '.csv',
      parts: [csvLine([...Object.keys(coordinatesOf(axes, 1)), 'state', 'seconds', 'error', 'result']), ...rows],
    };
  },
};
