// What really happened, and what the user asked for. The promises are checked against this, never against the engine's word.
import { stateOfCell } from '../../server/model/attempt/states';
import { Lineage } from './lineage';

/** The causes that are true of each way to end. Where the scheduler's word is missing, less can be known. */
const trueCauses = {
  exit: ['exit'],
  memory: ['memory'],
  time: ['time', 'lost', 'signal'],
  node: ['node', 'lost'],
  vanish: ['lost'],
};

export class Ledger {
  /** By folder and chunk. */
  records = new Map();
  arrayNames = new Set();
  serial = 0;

  constructor(world) {
    this.world = world;
    this.lineage = new Lineage(world, this);
  }

  /** The times are those at which the user's last such request was answered, and infinite while one is open. */
  of(folder, chunk) {
    const key = `${folder.path} ${chunk}`;
    if (!this.records.has(key)) this.records.set(key, { executions: [], asked: {}, open: {}, setAside: null });
    return this.records.get(key);
  }

  /** Whether the user has asked for this at any time since an array's maker last knew the user's wishes. */
  wasAsked(record, request, since) {
    return record.open[request] > 0 || record.asked[request] >= since;
  }

  require(holds, promise, about) {
    if (!holds) this.world.violate(`${promise}: ${JSON.stringify(about)}`);
  }

  // What the cluster tells it.

  submitted(name, folder, number) {
    this.require(!this.arrayNames.has(name), 'No array is sent twice', name);
    this.arrayNames.add(name);
    this.world.log('submitted', name, folder.arrays.get(number)?.attempts);
  }

  begin(execution) {
    const { folder, chunk, array, knownAt } = execution;
    const record = this.of(folder, chunk);
    const last = record.executions.at(-1);
    const about = { chunk, array, earlier: last?.array };
    this.world.log('begins', folder.path, about);
    this.require(!last || last.endedAt, 'No chunk runs twice at once', about);
    execution.inputs = this.lineage.begin(execution);
    // A chunk that was added after the loss rests on it too.
    for (const input of execution.inputs) {
      const { executions, open } = this.of(input.folder, input.chunk);
      if (executions.at(-1)?.isLost || open.outdate === Infinity) record.open.outdate = Infinity;
    }
    const isOutdated = last && !this.lineage.haveSameInputs(last, execution);
    const mayRunAgain = last?.how !== 'success' || last.isLost || isOutdated || this.mayBeRedone(record, last.knownAt);
    this.require(mayRunAgain, 'A chunk that succeeded is not run again unasked', about);
    // A kill leaves a success alone, and with it the retry that the loss of its output calls for.
    if (last?.isLost) record.setAside = null;
    // So it does a try that has ended, and with it the rerun that a change of its inputs calls for.
    if (last && last.how !== 'cancelled' && this.wasAsked(record, 'outdate', last.knownAt)) record.setAside = null;
    this.require(!(record.setAside?.at < knownAt), 'A kill or hold that was acknowledged stands', about);
    Object.assign(execution, { serial: ++this.serial, startedAt: this.world.time.now, endedAt: null });
    record.executions.push(execution);
    const running = new Set(this.runningIn(folder).map(({ task }) => task)).size;
    this.require(running <= (folder.maxRunning ?? Infinity), 'maxRunning holds', { ...about, running });
    const { process, engine } = this.world;
    const tracked = !process.isDead && engine.runs.get(folder.published.id);
    if (tracked) this.lineage.checkShown(engine.runs.wholeOf(tracked));
    return execution;
  }

  mayBeRedone(record, since) {
    return ['resume', 'skip', 'outdate'].some((request) => this.wasAsked(record, request, since));
  }

  /** Its output is gone. That may show at any later time, and outdate all that rests on it. */
  lose(execution) {
    execution.isLost = true;
    for (const record of this.lineage.after(execution.folder, [execution.chunk])) record.open.outdate = Infinity;
  }

  end(execution, how) {
    this.world.log('ends', execution.folder.path, execution.chunk, how);
    Object.assign(execution, { how, endedAt: this.world.time.now });
  }

  executionsIn(folder) {
    return [...this.records.values()].flatMap(({ executions }) => executions.filter((one) => one.folder === folder));
  }

  runningIn(folder) {
    return this.executionsIn(folder).filter(({ endedAt }) => !endedAt);
  }

  ordered(order, task) {
    const { submission } = task;
    this.world.log('order', order, submission.name, task.number, task.state);
    this.require(submission !== this.world.bystander, 'Only the jobs meant are touched', order);
    const { folder, number, submittedAt } = submission;
    if (order !== 'cancel' || !folder?.arrays.has(number) || !this.runningIn(folder).some((one) => one.task === task))
      return;
    const { attempts, stagedAt = submittedAt, knownAt = stagedAt } = folder.arrays.get(number);
    const records = attempts.filter((one) => one.task === task.number).map(({ chunk }) => this.of(folder, chunk));
    const isWanted = records.some((one) => this.wasAsked(one, 'kill', knownAt) || this.mayBeRedone(one, knownAt));
    this.require(isWanted, 'No running chunk is killed unasked', { array: number, task: task.number });
  }

  // What the engine shows.

  /** Called for each chunk that changes. */
  checkChunk(tracked, folder, chunk) {
    const record = this.of(folder, chunk);
    const attempt = tracked.lastOf(chunk);
    const own = record.executions.findLast(({ array }) => array === attempt?.array);
    const last = record.executions.at(-1);
    const about = { chunk, state: attempt?.state, cause: attempt?.cause, evidence: attempt?.evidence, truth: own?.how };
    const isMarked = this.wasAsked(record, 'done', own?.knownAt ?? 0);
    const isDone = stateOfCell(tracked.cellOf(chunk)) === 'done';
    // To mark a chunk done takes back a kill or hold, so that it runs when its inputs change.
    const { setAside } = record;
    if (isDone && setAside && setAside.action !== 'skip' && this.wasAsked(record, 'done', setAside.at))
      record.setAside = null;
    if (isDone && !isMarked) {
      this.require(own?.how === 'success', 'Done means that it succeeded', about);
      this.require(own === last || this.world.isBehind(tracked), "Done is of the chunk's last try", about);
    }
    if (stateOfCell(tracked.cellOf(chunk)) === 'skipped')
      this.require(this.lineage.mayBeSkipped(folder, chunk), 'No chunk is skipped unasked', about);
    if (attempt?.state === 'done' && attempt.fetched && !attempt.redone && !this.world.isBehind(tracked)) {
      const content = this.world.disk.get(this.world.localPath(tracked, chunk));
      this.require(content === own?.serial, 'What was fetched is of the try that counts', { ...about, content });
    }
    if (attempt?.state !== 'failed' || attempt.watch || folder.wasPurged) return;
    const causes = own?.how === 'success' ? (own.isLost ? ['output'] : []) : trueCauses[own?.how];
    this.require(
      !causes || causes.includes(attempt.cause) || isMarked,
      'A failure is true, and so is its cause',
      about,
    );
    this.require(!own || own.endedAt, 'A chunk that runs has not failed', about);
  }

  /** Called when a result is said to be whole. */
  checkResult(tracked, folder) {
    if (this.world.isBehind(tracked)) return;
    const merged = this.world.disk.get(tracked.run.collection.results[0]?.path) ?? Array(tracked.cells.length);
    const truth = Array.from(tracked.cells, (cell, i) =>
      stateOfCell(cell) === 'skipped' ? undefined : this.of(folder, i + 1).executions.at(-1)?.serial,
    );
    this.require(merged.join() === truth.join(), "A result holds each chunk's last try", { merged, truth });
  }

  /** Called when a run is said to have ended. */
  checkEnd(tracked, folder) {
    // Whoever held a job from outside may have released it since the last listing.
    const running = this.runningIn(folder)
      .map(({ chunk }) => chunk)
      .filter((chunk) => tracked.live.get(chunk)?.state !== 'held');
    this.require(running.length === 0 || this.world.isBehind(tracked), 'A run that has ended runs nothing', running);
  }
}
