/** The jobs in `qstat -f`: where each one stands, and how it ended. */
import { signalName } from '../../model/attempt/judge';
import { type Ending, isPending, type Job, jobWith, type Verdict, waitsFor } from '../../model/cluster/job';
import type { Origin } from '../../model/cluster/origin';
import { stayFrom } from '../../model/cluster/stay';
import { sentence } from '../../model/text';
import { readBytes, readClock, readUtc, unreadable } from '../commands';
import type { Dialect } from './dialects';
import { deletedStatus, limits } from './endings';
import { blocksOf, type Fields } from './fields';
import { heldBy } from './held';
import { originOf } from './origin';
import { gaveUp, movedState, neverRuns, states, substates } from './states';

type Standing = Pick<Job, 'state' | 'reason'>;

/** `u` is the user's hold; `s`, `o` and `p` are not the user's to release. */
const holdsOn = (fields: Fields | undefined) => fields?.Hold_Types?.replace(/[^usop]/g, '') ?? '';

/** Of a job in state Q, W, T or H. A hold on a begun array shows only in the array's own entry. */
function whileWaiting(own: Fields, array: Fields | undefined, { label }: Dialect): Standing {
  const holder = array && holdsOn(array) && !holdsOn(own) ? array : own;
  const holds = holdsOn(own) + holdsOn(array);
  const { comment = '', depend = '' } = holder;
  const reason = comment && !comment.startsWith('Job Array Began') ? comment : null;
  // Torque keeps to an array's limit by a hold that has no letter, and lifts it by itself.
  if (holds === '') {
    if (!reason?.startsWith(neverRuns)) return { state: 'queued', reason };
    return { state: 'blocked', reason: sentence(`${label} says: ${reason}`) };
  }
  // A dependency is a system hold too, except on the job that comes before.
  const awaited = gaveUp.test(comment) ? [] : depend.split(',').filter((one) => one && !one.startsWith('before'));
  const othersHolds = holds.replace(awaited.length > 0 ? /[us]/g : /u/g, '');
  if (othersHolds !== '') {
    const why = reason ? `: ${reason}` : '';
    return { state: 'blocked', reason: sentence(`${label} holds it until an administrator releases it${why}`) };
  }
  if (holds.includes('u')) return { state: 'held', reason };
  const ids = awaited.flatMap((one) => (one.startsWith('after') ? (one.match(/(?<=:)\d[^:@]*(?=@|:|$)/g) ?? []) : []));
  return {
    state: 'queued',
    reason: ids.length > 0 ? waitsFor(ids) : `It waits for other jobs: ${awaited.join(', ')}.`,
  };
}

/** The elements of an array that has moved look finished, so its own entry decides. */
const hasMoved = (own: Fields, array: Fields | undefined) => [own.job_state, array?.job_state].includes(movedState);

function standingOf(own: Fields, array: Fields | undefined, dialect: Dialect): Standing {
  const { label } = dialect;
  if (hasMoved(own, array)) {
    const { substate, queue = 'another server' } = array ?? own;
    if (substate === substates.finished) return { state: 'ended', reason: null };
    return { state: 'unknown', reason: `${label} moved it to ${queue}.` };
  }
  const state = states[own.job_state ?? ''];
  if (!state) return { state: 'unknown', reason: `${label}'s state: ${own.job_state}.` };
  return isPending(state) ? whileWaiting(own, array, dialect) : { state, reason: null };
}

function endingOf(fields: Fields, isEcho: boolean, { label, statuses }: Dialect): Ending | null {
  const { comment, substate } = fields;
  const status = Number(fields.Exit_status ?? fields.exit_status);
  const ended = (verdict: Verdict, what: string, exitCode: number | null = null) => ({
    verdict,
    exitCode,
    detail: sentence(`${label} reports ${what}`),
  });
  const withComment = (what: string) => (comment ? `${what}: ${comment}` : what);
  if (Number.isNaN(status)) {
    return substate === substates.failed
      ? ended('unknown', withComment('a failure with no exit status'))
      : ended('cancelled', 'that the job was deleted before it started');
  }
  if (isEcho) return null;
  const [verdict, meaning] = statuses[status] ?? [];
  const limit = limits[/exceeded resource (\w+)/.exec(comment ?? '')?.[1] ?? ''] ?? verdict;
  if (limit === 'memory' || limit === 'time') return ended(limit, `that the job passed its ${limit} limit`);
  // A job that was requeued, and then deleted, still has the status of its earlier start.
  if (status === deletedStatus || substate === substates.deleted) return ended('cancelled', 'that the job was deleted');
  if (verdict) return ended(verdict, `status ${status}: ${meaning}`);
  if (status < 0) return ended('unknown', withComment(`status ${status}`));
  if (status > 256) return ended('signal', `that ${signalName(status - 256)} ended the job`);
  return ended('exited', `exit ${status}`, status);
}

/** `pmem` is for each process. */
function memoryAsked(fields: Fields): number | null {
  const asked = (name: string) => readBytes(fields[`Resource_List.${name}`]);
  const processes = Number(/\bppn=(\d+)/.exec(fields['Resource_List.nodes'] ?? '')?.[1] ?? 1);
  return asked('mem') ?? asked('vmem') ?? ((asked('pmem') ?? 0) * processes || null);
}

/** Where a piece of the output may begin. A task stays with its array's own entry, where that has one. */
export const pieceStart = ({ isTorque }: Dialect) =>
  isTorque ? /^Job Id: / : /^Job Id: +\d+(?![\d[])|^Job Id: +\d+\[\]/;

export function parseQueue(output: string, dialect: Dialect): Job[] {
  const blocks = blocksOf(output);
  if (blocks.some(([, fields]) => !fields.job_state) || (blocks.length === 0 && output.trim() !== '')) {
    throw unreadable('qstat', output);
  }
  // An array's own entry is no job, only a summary of its elements.
  const arrays = new Map(blocks.filter(([label]) => label.includes('[]')));
  const origins = new Map<string, Origin>();
  return blocks.flatMap(([label, fields]) => {
    if (arrays.has(label)) return [];
    const index = /\[(\d+)\]/.exec(label)?.[1];
    const task = index === undefined ? null : Number(index);
    const id = label.replace(/\[\d+\]/, '[]');
    const array = arrays.get(id);
    const { state, reason } = standingOf(fields, array, dialect);
    const waits = isPending(state);
    const isEcho = dialect.echoesArray && task !== null && fields.exec_host === undefined;
    const startedAt = waits || isEcho ? null : readUtc(fields.stime ?? fields.start_time);
    const ran = readClock(fields['resources_used.walltime'] ?? '');
    const endedAt = startedAt && (readUtc(fields.obittime ?? fields.comp_time) ?? startedAt + 1000 * (ran ?? 0));
    const name = dialect.ownName(fields.Job_Name ?? '', task);
    const submitted = task === null || dialect.isTorque ? fields : array;
    const origin = origins.get(id) ?? (submitted ? originOf(submitted, { id, task, name }, dialect) : {});
    origins.set(id, origin);
    return jobWith({
      id,
      task,
      name,
      origin,
      state,
      reason,
      queue: fields.queue ?? null,
      node: waits ? null : (/^[^/+]+/.exec(fields.exec_host ?? '')?.[0] ?? null),
      submittedAt: readUtc(fields.ctime),
      startedAt,
      endedAt: state === 'ended' ? endedAt : null,
      memoryBytes: memoryAsked(fields),
      peakBytes: readBytes(fields['resources_used.mem']),
      // Only the server that ran a job knows how it ended.
      ending: state === 'ended' && !hasMoved(fields, array) ? endingOf(fields, isEcho, dialect) : null,
      ...stayFrom(startedAt, {
        ...heldBy(fields),
        ...(state === 'ended' && {
          seconds: ran,
          cpuSeconds: readClock(fields['resources_used.cput'] ?? ''),
          isFinal: true,
        }),
      }),
    });
  });
}
