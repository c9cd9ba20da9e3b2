// Which execution really read which. It matches chunks by their values, and uses nothing of the engine's links.
import { stateOfCell } from '../../server/model/attempt/states';
import { coordinatesOf, totalChunks } from '../../server/model/run/axes';

const listed = new WeakMap();

function chunksOf({ axes }) {
  const list = () =>
    Array.from({ length: totalChunks(axes) }, (_, i) => ({ chunk: i + 1, at: coordinatesOf(axes, i + 1) }));
  return listed.get(axes) ?? listed.set(axes, list()).get(axes);
}

const agree = (a, b) => Object.keys(a).every((name) => (b[name] ?? a[name]) === a[name]);

const nameOf = ({ folder, chunk, array }) => `${folder.path} ${chunk}.${array}`;

export class Lineage {
  constructor(world, ledger) {
    this.world = world;
    this.ledger = ledger;
  }

  /** By the run file as it was last published. */
  linked(folder, direction) {
    const { step } = folder.published?.spec ?? {};
    const isLinked = ({ spec }) =>
      direction === 'earlier'
        ? step?.after.includes(spec.step?.name ?? '')
        : spec.step?.after.includes(step?.name ?? '');
    const siblings = [...this.world.folders.values()].filter(
      (other) => other.whole === folder.whole && other.published,
    );
    return siblings.filter((other) => isLinked(other.published));
  }

  /** The records of all chunks that rest on these, directly or not. */
  after(folder, chunks) {
    return this.linked(folder, 'later').flatMap((later) => {
      const values = chunks.map((chunk) => coordinatesOf(folder.published.spec.axes, chunk));
      const users = chunksOf(later.published.spec).flatMap(({ chunk, at }) =>
        values.some((one) => agree(one, at)) ? chunk : [],
      );
      return [...users.map((chunk) => this.ledger.of(later, chunk)), ...this.after(later, users)];
    });
  }

  wasEverAsked(folder, chunk, request) {
    const record = this.ledger.of(folder, chunk);
    return this.ledger.wasAsked(record, request, 0);
  }

  /** The user has skipped it, or one of its inputs. */
  mayBeSkipped(folder, chunk) {
    if (this.wasEverAsked(folder, chunk, 'skip')) return true;
    const { at } = chunksOf(folder.published.spec)[chunk - 1];
    return this.linked(folder, 'earlier').some((earlier) =>
      chunksOf(earlier.published.spec).some((other) => agree(other.at, at) && this.mayBeSkipped(earlier, other.chunk)),
    );
  }

  /** As an execution begins. Gives its inputs. */
  begin({ folder, chunk, array, stagedAt }) {
    const { ledger, world } = this;
    const { axes, groups, earlierAxes } = folder.given.get(array);
    const at = coordinatesOf(axes, chunk);
    const record = ledger.of(folder, chunk);
    record.at ??= at;
    ledger.require(agree(record.at, at), 'A chunk keeps its number', { chunk, at, was: record.at });

    const inputs = (groups?.get(chunk) ?? []).flatMap(({ run, chunks }) =>
      chunks.map((input) => ({ ...input, folder: world.folderAt(run.folder) })),
    );
    for (const [earlier, own] of earlierAxes) {
      const wanted = chunksOf({ axes: own }).filter((other) => agree(other.at, at));
      const given = inputs.filter((input) => input.folder === earlier);
      const about = { step: folder.path, chunk, given: given.map(nameOf) };
      const isGiven = (other) => given.some((input) => input.chunk === other.chunk);
      const isComplete = wanted.every((other) => isGiven(other) || this.mayBeSkipped(earlier, other.chunk));
      const isExact = given.length > 0 && wanted.filter(isGiven).length === given.length;
      ledger.require(isComplete && isExact, 'A chunk is given the inputs that agree with it', about);
      for (const input of given) {
        const before = ledger.of(earlier, input.chunk).executions.filter((one) => one.stagedAt < stagedAt);
        const last = before.at(-1);
        const isDone = last?.array === input.array && last.how === 'success' && last.endedAt <= stagedAt;
        const isMarked = this.wasEverAsked(earlier, input.chunk, 'done');
        ledger.require(isDone || isMarked, 'No chunk starts before its inputs are done', about);
      }
    }
    return inputs;
  }

  haveSameInputs(a, b) {
    return a.inputs.map(nameOf).join() === b.inputs.map(nameOf).join();
  }

  /** Called at each change of a run, and whenever an execution has begun. */
  checkShown(whole) {
    const { ledger, world } = this;
    if (whole.members.length === 1 || whole.members.some((tracked) => world.isBehind(tracked))) return;
    for (const tracked of whole.members) {
      const folder = world.folderAt(tracked.run.folder);
      for (const { chunk, at } of chunksOf(tracked.run.spec)) {
        if (stateOfCell(tracked.cellOf(chunk)) !== 'done') continue;
        const own = ledger.of(folder, chunk).executions.findLast(({ array }) => array === tracked.lastOf(chunk)?.array);
        for (const earlier of whole.earlierOf(tracked)) {
          for (const other of chunksOf(earlier.run.spec).filter((one) => agree(one.at, at))) {
            const isCurrent = this.isCurrent(own, earlier, other.chunk);
            const about = { step: tracked.run.spec.name, chunk, input: other.chunk, read: own?.inputs.map(nameOf) };
            ledger.require(isCurrent, 'No done chunk rests on a superseded input', about);
          }
        }
      }
    }
  }

  /** Without an execution, the chunk was marked done. */
  isCurrent(execution, earlier, chunk) {
    const folder = this.world.folderAt(earlier.run.folder);
    const state = stateOfCell(earlier.cellOf(chunk));
    const read = execution?.inputs.find((input) => input.folder === folder && input.chunk === chunk);
    if (state === 'skipped') return !read;
    // An adopted try is live until it has been looked at.
    if (state !== 'done' && !earlier.live.has(chunk)) return false;
    if (!execution) return true;
    // One whose folder was purged under it has left nothing.
    const later = this.ledger
      .of(folder, chunk)
      .executions.filter(({ array, how }) => array > read?.array && how !== 'purged');
    return read !== undefined && later.length === 0;
  }
}
