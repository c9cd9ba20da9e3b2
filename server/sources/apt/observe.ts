/** An APT task's states. APT never asks the scheduler, so on disk a killed job looks alive for ever. */
import { basename } from 'node:path';
import { z } from 'zod';
import { Damaged } from '../../formats/bytes';
import { fieldOf, readMat } from '../../formats/mat';
import { isInQueue, type KnownJob } from '../../model/cluster/known-job';
import { badInput, messageOf } from '../../model/errors';
import { groupBy } from '../../model/lists';
import { maxChunks, totalChunks } from '../../model/run/axes';
import { adoptedSpec } from '../../model/run/run';
import { firstFew } from '../../model/text';
import { mebibyte } from '../../model/units';
import { outputOf } from '../folder-reader';
import type { ChunkFiles, Definition, Jobs, RunEvidence, SourceContext, SourceRun, Target } from '../source';
import { jobInfo, measuredByScheduler, notSubmitted } from '../tool-jobs';

export const taskSchema = z.object({
  isForeign: z.boolean(),
  /** As in the names of its jobs. */
  functionName: z.string(),
  isLocal: z.boolean(),
  createdAt: z.number(),
});

export type Task = z.infer<typeof taskSchema>;

// A larger result is judged by its log, and is fetched only when it is collected.
const maxResultBytes = 4 * mebibyte;

export async function adoptTask(folder: Target, { files }: SourceContext): Promise<Definition<Task>> {
  const entry = (await files.list(folder, '-maxdepth 2 -name params.mat')).get('scripts/params.mat');
  const [parameters] = await files
    .parse([entry], (bytes) => readMat(bytes).variables.get('params'))
    .catch((error: unknown) => {
      throw error instanceof Damaged ? badInput(`${entry?.path} ${error.message}.`) : error;
    });
  const figure = (name: string) => fieldOf(parameters, name)?.numbers()[0] ?? 0;
  const name = fieldOf(parameters, 'fun')?.text() ?? '';
  const count = figure('NJobs');
  if (!entry || !name || !(Number.isInteger(count) && count >= 1 && count <= maxChunks))
    throw badInput(`${folder.path}/scripts/params.mat does not describe an APT task.`);
  const combined = figure('CombineArgs') ? (fieldOf(parameters, 'combine_dims')?.numbers() ?? []) : [figure('ninst')];
  const cells = {
    shape: combined.length > 1 ? combined : [...combined, 1],
    outputs: figure(figure('WaitEnd') ? 'nargout' : 'funnargout'),
  };
  const origin: Task = {
    isForeign: folder.isForeign,
    functionName: name.startsWith('@') ? 'anonymous_fun' : name,
    isLocal: !figure('UseCluster'),
    createdAt: entry.changedAt,
  };
  const outputs = cells.outputs > 0 ? [{ name: 'results', file: 'res.mat', along: {}, keep: null, cells }] : [];
  return {
    folder: folder.path,
    origin,
    spec: adoptedSpec(
      `${origin.functionName}-${basename(folder.path)}`,
      [{ kind: 'count', name: 'job', count }],
      outputs,
    ),
  };
}

function readResult(bytes: Buffer) {
  try {
    const { variables } = readMat(bytes);
    const errors = variables.get('E');
    const seconds = variables.get('time')?.numbers()[0];
    const megabytes = variables.get('mem')?.numbers()[0];
    const first = errors?.kind === 'cell' ? errors.items[0] : errors?.kind === 'numbers' ? undefined : errors;
    const instances = variables.get('errorInstances')?.numbers() ?? [];
    const trouble = first
      ? instances.length > 0
        ? `Its function failed for instance ${firstFew(instances.map(String), 10).join(', ')}.`
        : 'The APT worker itself failed.'
      : variables.has('res') && seconds !== undefined
        ? null
        : 'Its result file lacks the results.';
    return { trouble, seconds, megabytes, message: fieldOf(first, 'message')?.text() };
  } catch (error) {
    return { trouble: `Its result file ${messageOf(error)}.` };
  }
}

/** By job number. A job's name lacks the task's id, so other tasks of the same function have the same names. */
export function namesakes(jobs: Jobs, { functionName, createdAt }: Task): Map<number, KnownJob[]> {
  return groupBy(jobs.matching(`_*_${functionName}`, createdAt - 600_000), ({ name }) =>
    Number(name.slice(1, -functionName.length - 1)),
  );
}

export const writesInto = (logs: readonly string[], script: string) => {
  const folder = /^#\$ -o +(\S+)/m.exec(script)?.[1];
  return folder !== undefined && logs.some((path) => `${path}/`.startsWith(`${folder}/`));
};

export async function observe(run: SourceRun<Task>, { files, jobs }: SourceContext): Promise<RunEvidence<Task>> {
  const { folder, origin: task, spec } = run;
  const entries = await files.list({ path: folder, isHere: false }, '-maxdepth 2');
  const each = (name: string) =>
    Array.from({ length: totalChunks(spec.axes) }, (_, i) => entries.get(name.replace('%', String(i + 1))));
  const [results, markers, launches, scripts, logs] = [
    'res/res%.mat',
    'scripts/started%',
    'scripts/launched%',
    'scripts/submit%.pbs',
    'logs/report_%.txt',
  ].map(each);
  const [state, stop] = await files.texts([entries.get('scripts/state'), entries.get('scripts/stop')]);
  const started = await files.texts(markers ?? []);
  const texts = await files.texts(scripts ?? []);
  const read = await files.parse(
    (results ?? []).map((entry) => (entry && entry.bytes <= maxResultBytes ? entry : undefined)),
    readResult,
  );
  const ends = await files.ends(
    (logs ?? []).map((log, i) => (results?.[i] && read[i]?.trouble !== null ? log : undefined)),
  );
  const candidates = task.isLocal ? new Map<number, KnownJob[]>() : namesakes(jobs, task);

  const chunks = texts.map((script, i): ChunkFiles => {
    const [result, begun, end = ''] = [results?.[i], launches?.[i] ?? markers?.[i], ends[i]];
    const startedId = task.isLocal ? undefined : started[i]?.split('@')[0];
    const isOurs = (job: KnownJob) => job.id === startedId || writesInto(jobs.knownLogs(job) ?? [], script);
    const all = candidates.get(i + 1) ?? [];
    // A job may start, and even end, between two listings. What it leaves is not the work of the job before it.
    const isSuperseded = ({ id }: KnownJob) => Number(id) < Number(startedId);
    const job =
      all.find((one) => isInQueue(one) && isOurs(one)) ?? all.findLast((one) => isOurs(one) && !isSuperseded(one));
    const megabytes = /(?:mem_req|h_vmem)=(\d+)m/.exec(script)?.[1];
    const ref = job
      ? { id: job.id, task: null, name: job.name }
      : startedId
        ? { id: startedId, task: null, name: `_${i + 1}_${task.functionName}` }
        : null;
    const info = jobInfo(ref?.id ?? 'local', {
      job: ref,
      log: logs?.[i]?.path ?? null,
      script: scripts?.[i]?.path ?? null,
      memoryBytes: megabytes ? Number(megabytes) * mebibyte : null,
    });
    const measured = measuredByScheduler(job);
    const logged = /^(?:Error for parameter set #\d+|Critical error): (.*)/m.exec(end)?.[1];

    if (result) {
      const {
        trouble,
        seconds,
        megabytes: used,
        message,
      } = read[i] ?? { trouble: logged ? 'Its log reports an error.' : null };
      const endedAt = result.changedAt;
      return {
        info,
        result: trouble
          ? { kind: 'error', detail: trouble, message: message ?? logged }
          : { kind: 'succeeded', detail: null },
        measured: {
          ...measured,
          endedAt,
          peakBytes: used ? used * mebibyte : measured.peakBytes,
          startedAt: seconds === undefined ? measured.startedAt : endedAt - 1000 * seconds,
          phases: seconds === undefined ? {} : { run: seconds },
          outputs: trouble ? [] : spec.outputs.map(({ name }) => outputOf(name, result)),
        },
      };
    }
    const isStopped = stop?.trim() === '2' && !(job && isInQueue(job));
    if (isStopped) return { info, measured, result: { kind: 'stopped', detail: 'The task was stopped.' } };
    if (task.isLocal)
      return begun ? { info, stage: 'running', measured: { ...measured, startedAt: begun.changedAt } } : notSubmitted;
    // Whose a new job is shows only once the scheduler has been asked about it, or MATLAB has started in it.
    const mayBeQueued = !(job && isInQueue(job)) && all.some((one) => isInQueue(one) && jobs.knownLogs(one) === null);
    if (mayBeQueued && !startedId) return { info: null, stage: 'queued' };
    if (!job && !begun && state?.trim() === '0') return notSubmitted;
    const sentAt = Math.max(entries.get('scripts/state')?.changedAt ?? 0, begun?.changedAt ?? 0);
    return { info, measured, job, sentAt, proof: 'result', log: markers?.[i] && logs?.[i] };
  });
  return {
    chunks,
    notice: task.isLocal ? 'APT ran this task as local processes, so it can be watched and collected only.' : null,
  };
}
