/** Someone else's run, of which there are only the files to go by. */
import type { ChunkEvidence } from '../../model/attempt/adopted';
import { blankWatch } from '../../model/attempt/attempt';
import { evidenceIn, measuredBy } from '../../model/attempt/reconcile';
import { numbersIn } from '../../model/ranges';
import { totalChunks } from '../../model/run/axes';
import type { JobArray } from '../../model/run/job-array';
import type { Run } from '../../model/run/run';
import type { SourceContext } from '../source';
import { jobInfo, notSubmitted } from '../tool-jobs';
import { type AttemptFiles, readAttemptFiles, wasTakenBack } from './history';
import { attemptName, logOf, outputsOf } from './layout';
import { remoteFolder } from './remote-folder';
import type { AttemptKey } from './run-folder';

function evidenceOf({ folder, spec }: Run, array: JobArray, attempt: AttemptKey, files: AttemptFiles): ChunkEvidence {
  const { report = null, traces = null } = files;
  const outputs = (report?.outputs ?? []).flatMap((output) => {
    const file = spec.outputs.find(({ name }) => name === output.name)?.file;
    return file ? { ...output, place: { path: `${outputsOf(folder, attempt)}/${file}`, isHere: false } } : [];
  });
  return {
    ...evidenceIn({ ...blankWatch(), report, traces }, array, spec.retry.memoryPercent),
    // A mark counts also where no job began.
    report,
    info: jobInfo(attemptName(attempt), { log: logOf(folder, attempt) }),
    measured: { ...measuredBy(files.report), outputs },
    stage: report?.startedAt ? 'running' : 'queued',
  };
}

export async function observeWatched(run: Run, context: SourceContext) {
  const folder = remoteFolder(context.host, run.folder);
  const reading = { ...context, memoryPatterns: run.spec.retry.memoryPatterns };
  const chunks = Array<ChunkEvidence>(totalChunks(run.spec.axes)).fill(notSubmitted);
  const latestArray = new Map<number, number>();
  for (const { array, attempts } of (await folder.readArrays(0)).arrays) {
    const files = await readAttemptFiles(folder, array, attempts, reading);
    for (const { chunk, task } of attempts) {
      const own = files.get(chunk);
      if (!own || chunk > chunks.length || wasTakenBack(own.report)) continue;
      chunks[chunk - 1] = evidenceOf(run, array, { chunk, task, array: array.number }, own);
      latestArray.set(chunk, array.number);
    }
  }
  const holds = await folder.readHolds();
  const details = { killed: null, skipped: 'Its owner has skipped it.' };
  for (const state of ['held', 'killed', 'skipped'] as const) {
    for (const chunk of numbersIn(holds?.[state] ?? [])) {
      const seen = chunks[chunk - 1];
      if (!seen || (latestArray.get(chunk) ?? 0) > (holds?.arrays ?? 0) || (seen.report?.marked && state !== 'skipped'))
        continue;
      chunks[chunk - 1] =
        state === 'held'
          ? { info: null, stage: 'held' }
          : { ...seen, result: { kind: 'stopped', detail: details[state] } };
    }
  }
  return { chunks };
}
