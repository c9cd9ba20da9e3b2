/** batchtools' registries. States follow getStatus(); a resume goes through batchtools itself. */
import { basename } from 'node:path';
import { secondsRun } from '../../model/attempt/attempt';
import { badInput } from '../../model/errors';
import { batches } from '../../model/lists';
import { coordinatesOf } from '../../model/run/axes';
import { csvLine, oneLine, quote } from '../../model/text';
import { mebibyte } from '../../model/units';
import type { SourceKind } from '../source';
import { actOnLive } from '../tool-jobs';
import { adoptRegistry, type Origin, observe, originSchema } from './observe';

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
cat("submitted", format(idle, scientific = FALSE), "\\n")`;

export const batchtools: SourceKind<Origin> = {
  name: 'batchtools',
  recognise: { tool: 'batchtools', marker: 'registry.rds' },
  originSchema,
  readsFiles: true,
  resumeWarning:
    'Resuming writes to the registry. If you have it open in R, it turns read-only there until you call loadRegistry() again.',

  adopt: adoptRegistry,
  observe,

  async act({ folder }, { jobs, host }, action, chunks, { memoryBytes, timeSeconds }) {
    const { result, others } = await actOnLive(jobs, action, chunks);
    if (action !== 'resume')
      return others.length > 0 ? { ...result, note: 'Only submitted jobs can be reached.' } : result;
    const reached = [...result.reached];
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
      reached.push(...(/^submitted (.*)/m.exec(stdout)?.[1]?.match(/\d+/g) ?? []).map(Number));
    }
    return { ...result, reached };
  },

  summarise({ spec: { axes } }, [results], attempts) {
    const folder = basename(results?.path ?? '');
    const rows = attempts.map((attempt, i) => {
      const file = attempt?.state === 'done' ? `${folder}/${i + 1}.rds` : null;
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
      holdsChunks: false,
      parts: [csvLine([...Object.keys(coordinatesOf(axes, 1)), 'state', 'seconds', 'error', 'result']), ...rows],
    };
  },
};
