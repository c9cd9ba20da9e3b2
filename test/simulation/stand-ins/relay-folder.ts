// A whole's relay folder in memory: its turns and its lease, and the relay's own jobs, as relay.sh keeps them.
import { minute, second } from './time';
import { runRelay } from './relay';

/** What a turn holds of a handover. `knownAt` is when chunkwatch last told the relay of the user's wishes. */
function turnOf({ baton, planKey, formsOf }, knownAt) {
  const rowsOf = ({ from, to, ...row }) => Array.from({ length: to - from + 1 }, () => ({ ...row }));
  const steps = baton.steps.map(({ run, stretches, arrays, ...step }) => ({
    ...step,
    ...{ path: run.folder, version: run.version, maxRunning: run.spec.maxRunning, rows: stretches.flatMap(rowsOf) },
    arrays: arrays.map((array) => ({
      ...array,
      ceiling: array.ceiling ?? array.size,
      isRaised: array.throttle < array.ceiling,
    })),
  }));
  const kinds = baton.kinds.map((kind) => ({ ...kind, forms: formsOf(kind) }));
  return structuredClone({ isGoing: true, planKey, knownAt, steps, kinds, room: baton.room, drafts: [] });
}

export class SimulatedRelayFolder {
  /** From 1. */
  turns = [];
  plans = new Map();
  leaseEnds = 0;

  constructor(world, whole) {
    this.world = world;
    this.whole = whole;
  }

  get latest() {
    return this.turns.at(-1);
  }

  take(number, turn) {
    return number === this.turns.length + 1 && this.turns.push(turn) > 0;
  }

  install() {
    for (const { path, staged, given } of this.latest?.drafts ?? []) {
      const folder = this.world.folderAt(path);
      const there = folder.arrays.get(staged.array.number);
      const isOwn = !there || there.draft === staged.draft;
      this.world.ledger.require(isOwn, 'No two arrays have one number', staged.array.name);
      if (there) continue;
      folder.arrays.set(staged.array.number, structuredClone(staged));
      folder.given.set(staged.array.number, {
        ...given,
        earlierAxes: given.earlierAxes.map(([path, axes]) => [this.world.folderAt(path), axes]),
      });
    }
  }

  waiting(role) {
    const name = this.plan?.jobs[role].array.name;
    return this.world.scheduler.liveTasks.filter((task) => task.submission.name === name && task.state !== 'running');
  }

  queue(role, isDue) {
    const run = (world, _task, finish) => runRelay(world, this, finish);
    this.world.scheduler.add({ name: this.plan.jobs[role].array.name, size: 1, isPlain: true, relay: { run, isDue } });
  }

  queueLater(role, ms) {
    const at = this.world.time.now + ms;
    this.queue(role, () => this.world.time.now >= at);
  }

  queueTimer() {
    if (this.plan.everyMs && this.waiting('timer').length === 0) this.queueLater('timer', this.plan.everyMs);
  }

  tend(pauseMs = minute + 20 * second) {
    const { scheduler } = this.world;
    if (!this.latest?.isGoing) {
      for (const task of [...this.waiting('timer'), ...this.waiting('relay')]) scheduler.cancel(task);
      return;
    }
    this.queueTimer();
    const awaited = [];
    for (const { path, arrays } of this.latest.steps) {
      for (const { name, number } of arrays) {
        const tasks = scheduler.liveTasks.filter(({ submission }) => submission.name === name);
        const staged = this.world.folderAt(path).arrays.get(number);
        if (staged && tasks.length > 0) staged.array.jobId ??= tasks[0].submission.id;
        awaited.push(...tasks);
      }
    }
    if (this.waiting('relay').length > 0) return;
    if (awaited.length > 0) this.queue('relay', () => awaited.every(({ state }) => state === 'ended'));
    else this.queueLater('relay', pauseMs);
  }

  /** The `RelayFolder` of the engine, but for its delays and failures. */
  calls = {
    look: (run, leaseMs) => {
      this.whole.enterAsKeeper(run);
      this.leaseEnds = this.world.time.now + leaseMs;
      this.install();
      const ceilings = (this.latest?.steps ?? []).flatMap(({ path, arrays }) =>
        arrays.map(({ number, ceiling }) => ({ folder: path, array: number, ceiling })),
      );
      return { number: this.turns.length, ceilings, trouble: null };
    },
    writePlan: (plan) => {
      this.whole.enter();
      this.plan = plan;
      this.plans.set(plan.key, plan);
    },
    takeTurn: (run, number, handover, sentAt) => {
      this.whole.enterAsKeeper(run);
      return this.take(number, handover ? turnOf(handover, sentAt) : { isGoing: false });
    },
    tend: () => this.tend(),
  };
}
