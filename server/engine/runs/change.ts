/**
 * What can be committed to a run, and the one rule for what is refused. Whoever makes a change has usually waited for
 * the cluster since reading the run, so a change names what it was made from, and is applied to what is there now.
 */
import { type Attempt, isLive, isResult, isWithdrawn } from '../../model/attempt/attempt';
import { cellAtRest, toCell } from '../../model/attempt/states';
import { isSame } from '../../model/objects';
import type { RunEvent } from '../../model/run/events';
import type { Request } from '../../model/run/resources';
import type { JobArray } from '../../model/run/job-array';
import type { Run } from '../../model/run/run';
import { isSkipped } from '../../model/steps/readiness';
import type { Entry } from '../../model/usage/entry';

export interface AttemptChange<Own extends Attempt = Attempt> {
  of: Own;
  /** Gives `present` itself to leave it alone. */
  apply(present: Own): Attempt;
}

export const changing = <Own extends Attempt>(of: Own, apply: (present: Own) => Attempt): AttemptChange => ({
  of,
  apply,
});

export interface Effects {
  /** These win over what follows from an attempt. One for a chunk with a live attempt is left out, unless that succeeded. */
  cells?: ReadonlyMap<number, number>;
  /** Where chunks ask for something other than the run file does. */
  requests?: ReadonlyMap<number, Request>;
  run?: Partial<Omit<Run, 'id' | 'source' | 'cluster' | 'createdAt' | 'folder' | 'tally' | 'hasFailed'>>;
  events?: readonly RunEvent[];
}

export interface Change extends Effects {
  /** The run's revision when this was planned. All of it is refused if that has moved on. */
  revision?: number;
  /** One whose attempt has been superseded is left out. */
  attempts?: readonly AttemptChange[];
  /** All is refused unless each is the next after its chunk's last, and that is settled. */
  addedAttempts?: readonly Attempt[];
  /** All is refused if one has left the state that it was in. */
  arrays?: readonly { of: JobArray; set: Partial<JobArray> }[];
  /** All is refused if one's number is taken. */
  addedArrays?: readonly JobArray[];
  /** Of tries whose jobs the scheduler has said more of. Their usage is worked out anew. */
  recounted?: readonly Entry[];
  /** What follows from the attempts that did change. It is stored with them, so that no crash can come in between. */
  followUp?(changed: readonly Attempt[]): Effects;
}

/** What a change is applied to. */
export interface Present {
  readonly run: Run;
  readonly revision: number;
  readonly arrays: ReadonlyMap<number, JobArray>;
  readonly live: Pick<ReadonlyMap<number, Attempt>, 'get'>;
  cellOf(chunk: number): number;
  lastOf(chunk: number): Attempt | undefined;
}

/** A change as it will be stored. */
export interface Resolved {
  run: Run;
  attempts: { before: Attempt | undefined; after: Attempt }[];
  arrays: JobArray[];
  cells: Map<number, number>;
  requests: Map<number, Request>;
  events: RunEvent[];
  /** The chunks whose outputs are no longer those that they had, and those that are no longer skipped. */
  replaced: number[];
  /** A submission or a merge that is under way would now be planned otherwise. */
  isRevision: boolean;
}

const done = toCell('done');
const waiting = toCell('waiting');

/** A withdrawn attempt's number is used again, so the number alone does not tell two apart. */
const jobKey = (attempt: Attempt) => (attempt.kind === 'launched' ? attempt.array : attempt.info.key);

/** A live attempt changes all the time, and stands until it is settled. A settled one stands only as it was. */
function isSuperseded(basis: Attempt, present: Attempt): boolean {
  if (basis === present) return false;
  if (basis.number !== present.number || jobKey(basis) !== jobKey(present)) return true;
  if (isLive(basis)) return !isLive(present);
  return basis.state !== present.state || basis.redone !== present.redone || !isSame(basis.outputs, present.outputs);
}

/** What the user wants next shows at once, unless the attempt gives a result. */
function cellAfter(before: Attempt | undefined, after: Attempt): number {
  const holder = isLive(after) ? after : before;
  const next = !isResult(after) && holder && isLive(holder) ? holder.watch.next : null;
  return next ? cellAtRest(next) : toCell(after.state, after.cause);
}

/** A success that is not confirmed yet is let go too: its job has done all that it will. */
const asRedone = (attempt: Attempt): Attempt =>
  attempt.kind === 'launched' ? { ...attempt, watch: null, redone: true } : { ...attempt, redone: true };

const floorsOf = ({ lessons }: Run) => Object.values(lessons).flatMap((lesson) => lesson?.floor ?? []);

function resolveArrays(present: Present, change: Change): JobArray[] | null {
  const arrays = [...(change.addedArrays ?? [])];
  if (arrays.some(({ number }) => present.arrays.has(number))) return null;
  for (const { of, set } of change.arrays ?? []) {
    const array = present.arrays.get(of.number);
    if (array?.state !== of.state) return null;
    arrays.push({ ...array, ...set });
  }
  return arrays;
}

/** Null if all of it is refused. */
export function resolve(present: Present, change: Change): Resolved | null {
  if (change.revision !== undefined && change.revision !== present.revision) return null;
  const arrays = resolveArrays(present, change);
  if (!arrays) return null;

  const attempts: Resolved['attempts'] = [];
  const cells = new Map<number, number>();
  const latest = new Map<number, Attempt>();
  const lastOf = (chunk: number) => latest.get(chunk) ?? present.lastOf(chunk);
  const put = (before: Attempt | undefined, after: Attempt) => {
    attempts.push({ before, after });
    latest.set(after.chunk, after);
    cells.set(after.chunk, cellAfter(before, after));
  };

  for (const one of change.attempts ?? []) {
    const before = lastOf(one.of.chunk);
    if (!before || isSuperseded(one.of, before)) continue;
    const after = one.apply(before);
    if (after !== before) put(before, after);
  }
  const followUp = change.followUp?.(attempts.map(({ after }) => after));

  for (const added of change.addedAttempts ?? []) {
    const last = lastOf(added.chunk);
    const next = last ? last.number + (isWithdrawn(last) ? 0 : 1) : 1;
    if (added.number !== next || (last && isLive(last))) return null;
    if (isResult(last)) put(last, asRedone(last));
    put(undefined, added);
  }

  let leavesPlan = false;
  for (const given of [change.cells, followUp?.cells]) {
    for (const [chunk, cell] of given ?? []) {
      const before = cells.get(chunk) ?? present.cellOf(chunk);
      const last = before === done ? lastOf(chunk) : (latest.get(chunk) ?? present.live.get(chunk));
      if (isResult(last) && cell !== done) put(last, asRedone(last));
      else if (last && isLive(last)) continue;
      leavesPlan ||= before === waiting && cell !== waiting;
      cells.set(chunk, cell);
    }
  }

  const run = { ...present.run, ...change.run, ...followUp?.run };
  const requests = new Map([...(change.requests ?? []), ...(followUp?.requests ?? [])]);
  const replaced: number[] = [];
  for (const { before, after } of attempts)
    if (isResult(before) && !(isResult(after) && isSame(before.outputs, after.outputs))) replaced.push(after.chunk);
  for (const [chunk, cell] of cells) {
    const before = present.cellOf(chunk);
    if (before === done ? cell !== done : isSkipped(before) && !isSkipped(cell)) replaced.push(chunk);
  }
  const isRevision =
    replaced.length > 0 ||
    leavesPlan ||
    run.spec !== present.run.spec ||
    !isSame(floorsOf(run), floorsOf(present.run)) ||
    [...requests.keys()].some((chunk) => present.cellOf(chunk) === waiting) ||
    // A chunk that is marked done is no longer to be submitted.
    attempts.some(({ before, after }) => before && !isLive(before) && present.cellOf(after.chunk) === waiting);
  const events = [...(change.events ?? []), ...(followUp?.events ?? [])];
  return { run, attempts, arrays, cells, requests, events, replaced, isRevision };
}
