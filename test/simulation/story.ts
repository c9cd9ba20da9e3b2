// One seeded story: some runs, a storm of faults and clicks, and then calm, in which everything must come out right.
import { launched } from '../../server/engine/launched/driver';
import { takeOver } from '../../server/engine/launched/take-over';
import { stateOfCell } from '../../server/model/attempt/states';
import { flatRun, grow, runOfSteps } from './run-files';
import { minute, second } from './stand-ins/time';
import { act, collector, markDone } from './user';

const stormMs = 25 * minute;
const fates = ['exit', 'exit', 'memory', 'memory', 'time', 'node', 'requeue', 'vanish'];

export class Story {
  /** By the id of each run or step, in their order. */
  runFiles = new Map();
  backup = null;
  /** An array that the user submitted by hand, and the run that has adopted it. */
  own = null;

  constructor(world) {
    this.world = world;
  }

  get isAwake() {
    return !this.world.process.isDead && !this.world.process.isAsleep;
  }

  async setUp() {
    const { world } = this;
    const { dice } = world;
    world.fateOf = () => ({
      how: dice.chance(0.3) ? dice.pick(fates) : 'success',
      ms: dice.between(second, dice.pick([5, 40, 150]) * second),
    });
    world.queueMs = () => dice.between(1, dice.pick([1, 20, 90]) * second);
    for (const name of dice.pick([['a'], ['a'], ['a', 'b']])) {
      const file = (name === 'a' && dice.chance(0.5) ? runOfSteps : flatRun)(dice, name);
      const { steps } = world.engine.runs.select(await world.submit(file));
      for (const { run } of steps) {
        this.runFiles.set(run.id, file);
        world.folderOf(run.id).maxRunning = file.maxRunning;
      }
    }
    if (!dice.chance(0.25)) return;
    // A name that looks like one of ours.
    const submission = world.scheduler.add({ name: 'align-sample-12', size: 3 });
    for (const task of submission.tasks) task.state = 'held';
    await world.answer(world.engine.clusters.find('sim').polled(0));
    const tracked = await world.answer(world.engine.adoptions.adoptJobs(submission.id, undefined, 'sim'));
    this.own = { id: tracked.run.id, submission };
    await world.answer(this.resume(this.own.id, {}));
  }

  clicks(id) {
    const { world } = this;
    const { dice } = world;
    const total = world.tracked(id).cells.length;
    const one = `${dice.between(1, total)}`;
    const only = dice.pick([one, one, `${one}-${total}`, undefined]);
    const file = this.runFiles.get(id);
    const common = [
      () => act(world, id, 'kill', { only }),
      () => act(world, id, 'hold', { only }),
      () => this.resume(id, { only }),
      () => this.resume(id, { only }),
    ];
    if (!file) return common;
    const corrected = () => JSON.stringify({ cluster: 'sim', ...file, command: `work ${dice.between(1, 1000)}` });
    const { whole } = world.engine.runs.select(id);
    const where = dice.pick([undefined, [`n=${dice.pick(file.axes.n)}`]]);
    return [
      ...common,
      () => act(world, whole.id, dice.pick(['kill', 'hold', 'resume', 'resume']), { where }),
      () => act(world, whole.id, dice.pick(['resume', 'skip']), { where: [`n=${dice.pick(file.axes.n)}`] }),
      () => act(world, id, 'skip', { only: one }),
      () => {
        grow(dice, file);
        return act(world, id, 'resume', {
          update: { text: JSON.stringify({ cluster: 'sim', command: 'work', ...file }) },
        });
      },
      () => act(world, id, 'resume', { only, redo: true }),
      () => act(world, id, 'resume', { only: one, redo: true }),
      () => act(world, id, 'resume', { only, unfinished: true }),
      () => act(world, id, 'resume', { only, memory: '3G' }),
      () => act(world, id, 'resume', { only, update: { text: corrected() } }),
      () => {
        this.hasMarked = true;
        return markDone(world, id, one);
      },
      () => collector(world, id).request({}),
      () => collector(world, id).request(dice.pick([{}, { partial: true, wait: false }])),
      async () => collector(world, id).cancel(),
      async () => {
        // Lowering the limit stops no job, so only the highest that there has been is sure to hold.
        const limit = dice.pick([1, 2, 4, null]);
        const folder = world.folderOf(id);
        folder.maxRunning &&= Math.max(folder.maxRunning, limit ?? Infinity);
        launched(world.tracked(id)).setMaxRunning(limit);
      },
    ];
  }

  async resume(id, request) {
    const { world } = this;
    const { process } = world;
    const { reached } = await act(world, id, 'resume', request);
    // A chunk may wait for an earlier step that does not move, or be skipped with its inputs.
    const isMoving = () => world.run(id).state === 'running' || world.tracked(id).run.spec.step?.after.length > 0;
    const isShown = process.isDead || reached === 0 || isMoving();
    world.ledger.require(isShown, 'A resume that was acknowledged shows in the state', request);
  }

  /** What befalls the machine, the folders and the jobs, besides the faults of single calls. Each gives whether it did. */
  accidents(id) {
    const { world } = this;
    const { dice, time, scheduler, ledger } = world;
    const folder = world.folderOf(id);
    const forAWhile = (condition, ms) => {
      if (folder.condition !== 'there') return false;
      folder.condition = condition;
      time.after(ms, () => (folder.condition = 'there'));
      return true;
    };
    const to = (victim, befall) => {
      if (victim) befall(victim);
      return Boolean(victim);
    };
    const tasks = scheduler.liveTasks.filter(({ submission }) => submission.folder);
    const fromOutside = (order) => (task) => {
      // Nothing can keep the limit between such a gap and the next poll.
      if (world.site.gapLiftsThrottle && task.state === 'queued') task.submission.folder.maxRunning = null;
      order(task);
    };
    const successes = ledger.executionsIn(folder).filter(({ how, isLost }) => how === 'success' && !isLost);
    return {
      'the server is killed': () => to(!world.process.isDead, () => world.crash()),
      'the machine sleeps': () => to(this.isAwake, () => world.process.sleep(dice.between(2 * second, 2 * minute))),
      'the clock is set back': () => (world.clockBehindMs += dice.pick([minute, 60 * minute])),
      'a folder cannot be read': () => forAWhile('unreadable', dice.between(second, 2 * minute)),
      // If no reading found it between two moves, nothing could tell them from one long absence.
      'a folder is moved for a moment': () =>
        world.engine.runs.all().every(({ driver }) => driver.folderAbsence.misses === 0) &&
        forAWhile('moved', dice.between(second, world.config.fileLatencyMs / 2)),
      'a job is cancelled from outside': () =>
        to(
          dice.pick(tasks),
          fromOutside((task) => scheduler.cancel(task)),
        ),
      'a job is held from outside': () =>
        to(
          dice.pick(tasks.filter(({ state }) => state === 'queued')),
          fromOutside((task) => (task.state = 'held')),
        ),
      'an output is deleted': () =>
        to(dice.pick(successes), (execution) => {
          ledger.lose(execution);
          folder.outputs.delete(`${execution.chunk}.${execution.array}`);
        }),
      'an older database is restored': () => to(this.backup, (backup) => this.changeDatabase(backup)),
    };
  }

  /** The user's wishes and limits go with the database. */
  changeDatabase(backup) {
    const { world } = this;
    world.crash(Infinity);
    world.restore(backup);
    for (const record of world.ledger.records.values()) {
      record.setAside = null;
      // A try may rest on a skip, or on a mark of done, that only the database knew of.
      if (record.asked.outdate || this.hasMarked) record.asked.outdate = world.time.now;
    }
    for (const folder of world.folders.values()) folder.maxRunning = null;
    world.start();
  }

  purge(id) {
    this.world.purge(id);
    // Only the folder could tell a restored database what it lacks.
    this.backup = null;
    this.hasPurged = true;
  }

  click(id, request) {
    const { world } = this;
    if (!this.isAwake || !world.tracked(id) || world.faults.rate === 0) return;
    // A request that is refused, or that meets a fault, says so to the user.
    (request ?? world.dice.pick(this.clicks(id)))().catch((error) => world.checkError(error));
  }

  async storm(rate) {
    const { world } = this;
    const { dice, faults } = world;
    faults.rate = rate;
    const ids = [...this.runFiles.keys()];
    // Races need a click while a call is under way, which chance alone seldom gives.
    faults.onCall = (name, folder) => {
      const id = ids.find((one) => world.folderOf(one) === folder) ?? dice.pick(ids);
      const isAboutOutputs = name === 'fetch' || name === 'merge';
      const redo = () => act(world, id, 'resume', { redo: true });
      if (dice.chance(isAboutOutputs ? 0.4 : 0.1))
        world.time.after(dice.between(1, 3 * second), () => this.click(id, isAboutOutputs ? redo : undefined));
    };
    for (const end = world.time.now + stormMs; world.time.now < end; await world.pass(dice.between(1, 25 * second))) {
      const id = dice.pick(ids);
      if (!this.hasPurged && dice.chance(0.01)) this.backup = world.backUp();
      // With both its folder and the end of its database lost, nothing could tell what a run has done.
      if (
        dice.chance(0.002) &&
        world.restored.size === 0 &&
        !world.engine.runs.all().some((one) => world.isBehind(one))
      ) {
        faults.note('a folder is purged');
        this.purge(id);
      } else if (world.config.relay && this.isAwake && dice.chance(0.12)) {
        faults.note('the laptop is shut');
        // Perhaps just after a click, which the relay may never hear of.
        if (dice.chance(0.3)) this.click(id);
        await world.pass(dice.pick([1, 50, 200]));
        const ms = dice.between(minute, 8 * minute);
        if (dice.chance(0.5)) world.crash(ms);
        else if (this.isAwake) world.process.sleep(ms);
      } else if (dice.chance(0.25)) {
        const accidents = this.accidents(id);
        const name = dice.pick(Object.keys(accidents));
        if (accidents[name]()) faults.note(name);
      } else if (dice.chance(0.4)) this.click(this.own && dice.chance(0.3) ? this.own.id : id);
    }
    faults.rate = 0;
  }

  async moveToNewHome() {
    const { world } = this;
    world.faults.note('the database is lost, and the runs are adopted');
    this.changeDatabase({});
    this.own = null;
    const cluster = world.engine.clusters.find('sim');
    for (const id of this.runFiles.keys()) {
      // A claim that has yet to show makes it refuse.
      while (!world.tracked(id)) {
        await world.answer(cluster.lookBack(0));
        await world
          .answer(takeOver(world.engine.runs, cluster, world.folderOf(id).whole.path))
          .catch((error) => world.checkError(error));
        await world.pass(5 * second);
      }
    }
  }

  async calm() {
    const { world } = this;
    const { ledger, dice } = world;
    world.fateOf = () => ({ how: 'success', ms: dice.between(second, 20 * second) });
    world.queueMs = () => dice.between(1, 5 * second);
    // Calls that hang have yet to fail.
    await world.pass(minute);
    await world.until(
      () => this.isAwake && [...world.folders.values()].every(({ condition }) => condition === 'there'),
    );
    // A job that is held from outside keeps its place under maxRunning and maxQueued.
    const held = world.scheduler.liveTasks.filter(({ submission, state }) => submission.folder && state === 'held');
    for (const task of held) world.scheduler.enqueue(task);
    if (!this.hasPurged && dice.chance(0.1)) await this.moveToNewHome();
    const ids = [...this.runFiles.keys()];
    await world.until(() => world.engine.runs.all().every(({ state }) => state !== 'running'));
    for (const id of ids) {
      const tracked = world.tracked(id);
      for (const [i, cell] of tracked.cells.entries()) {
        const { setAside } = ledger.of(world.folderOf(id), i + 1);
        const state = stateOfCell(cell);
        const isKept =
          !setAside ||
          state === 'done' ||
          state === 'failed' ||
          state === 'killed' ||
          state === 'skipped' ||
          (state === 'held' && setAside.action === 'hold');
        ledger.require(setAside?.action !== 'skip' || state === 'skipped', 'A skip stands', { chunk: i + 1, state });
        const isOutdated = ledger.wasAsked(ledger.of(world.folderOf(id), i + 1), 'outdate', 0);
        ledger.require(isKept || isOutdated, 'A kill or hold that was acknowledged is carried out', {
          chunk: i + 1,
          state,
          setAside,
        });
      }
    }
    for (const id of ids) await this.finish(id);
    for (const id of ids) await world.until(() => world.run(id).state === 'done');
    await world.until(() =>
      world.scheduler.liveTasks.every(({ submission }) => !submission.folder && !submission.relay),
    );
    if (this.own) await this.checkOwnArray();
  }

  /** As a user would: resume, collect, and run again what that names. */
  async finish(id) {
    const { world } = this;
    const text = JSON.stringify({ cluster: 'sim', command: 'work', ...this.runFiles.get(id) });
    let request = { update: { text } };
    for (let round = 0; round < 5; round++) {
      await world.answer(act(world, id, 'resume', request));
      // A result that the database has no record of, as after a crash or a restore, is replaced only on request.
      const replace = world.tracked(id).run.collection.message?.includes('add --replace');
      await collector(world, id).request({ replace });
      await world.until(() => !collector(world, id).isUnderWay && world.tracked(id).state !== 'running');
      const { gaps, mergedAt, message, request: open } = world.tracked(id).run.collection;
      if (mergedAt !== null && !open && !message)
        return world.ledger.checkResult(world.tracked(id), world.folderOf(id));
      request = gaps.length > 0 ? { redo: true, only: gaps.map(({ chunks }) => chunks).join() } : {};
    }
    world.violate(`No chunk is dropped: ${JSON.stringify(world.tracked(id).run.collection)}`);
  }

  async checkOwnArray() {
    const { world } = this;
    const { id, submission } = this.own;
    const isTrue = (task, state) => {
      if (task.state !== 'ended') return state === task.state;
      if (task.ending.exitCode === 0)
        return state === 'done' || world.site.accountingLagMs === null || state === 'failed';
      return state === 'failed' || state === 'killed';
    };
    await world.until(() => submission.tasks.every((task, i) => isTrue(task, stateOfCell(world.tracked(id).cells[i]))));
  }
}
