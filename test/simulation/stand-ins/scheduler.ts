// A scheduler in memory. It keeps the truth about every job, whatever its answers say.
import { jobsOfTasks, jobWith } from '../../../server/model/cluster/job';
import { groupBy } from '../../../server/model/lists';
import { runOwnJob, runWrapper } from './nodes';
import { minute, second } from './time';

/** How sites differ. */
export const sites = {
  slurm: { listsEndedMs: 5 * minute, accountingLagMs: 5 * second, writesNotices: true, canRequeue: true },
  sge: { listsEndedMs: 0, accountingLagMs: 15 * second, writesNotices: false, gapLiftsThrottle: true },
  history: { listsEndedMs: 0, accountingLagMs: 0, writesNotices: true, listsHistory: true },
  'no accounting': { listsEndedMs: 0, accountingLagMs: null, writesNotices: false },
  'no throttle': {
    listsEndedMs: minute,
    accountingLagMs: 0,
    writesNotices: true,
    hasNoThrottle: true,
    singleIsPlain: true,
  },
};

const cancelled = { verdict: 'cancelled', exitCode: null, detail: 'It was cancelled.' };

/** Every job gets two cores, whatever it asks for, and keeps one busy. */
const holding = { cores: 2, gpus: 0, nodes: 1 };

export class SimulatedScheduler {
  submissions = [];
  lastId = 100;

  constructor(world) {
    this.world = world;
  }

  get tasks() {
    return this.submissions.flatMap(({ tasks }) => tasks);
  }

  get liveTasks() {
    return this.tasks.filter(({ state }) => state !== 'ended');
  }

  /** With no `folder`, it is a job of the user's own, or a `relay`, which says when it is due and what it runs. */
  add({ name, size, throttle = null, folder = null, number = null, isPlain = false, relay = null }) {
    const submission = { id: String(++this.lastId), name, throttle, folder, number, isPlain, relay };
    submission.submittedAt = this.world.time.now;
    submission.tasks = Array.from({ length: size }, (_, i) => ({ submission, number: i + 1, omissions: 0 }));
    this.submissions.push(submission);
    for (const task of submission.tasks) this.enqueue(task);
    return submission;
  }

  enqueue(task) {
    Object.assign(task, { state: 'queued', startedAt: null, endedAt: null, ending: null, isDue: false });
    const comeUp = () => {
      if (task.state !== 'ended' && task.submission.relay?.isDue() === false)
        return this.world.time.after(15 * second, comeUp);
      task.isDue = true;
      this.dispatch(task.submission);
    };
    this.world.time.after(this.world.queueMs(), comeUp);
  }

  dispatch(submission) {
    let running = submission.tasks.filter(({ state }) => state === 'running').length;
    const { gapLiftsThrottle } = this.world.site;
    // As Grid Engine: tasks get their first start in order, and once a place is free, all beyond a gap start too.
    const fresh = gapLiftsThrottle ? submission.tasks.filter((task) => task.state === 'queued' && !task.hasRun) : [];
    const isBeyondGap = (task) => fresh.includes(task) && task.number !== fresh[0].number + fresh.indexOf(task);
    const hasRoom = running < (submission.throttle ?? Infinity);
    for (const task of submission.tasks) {
      const isItsTurn = fresh.slice(0, Math.max(0, fresh.indexOf(task))).every(({ hasRun }) => hasRun);
      const mayStart = (hasRoom && isBeyondGap(task)) || (isItsTurn && running < (submission.throttle ?? Infinity));
      if (task.state !== 'queued' || !task.isDue || !mayStart) continue;
      running++;
      task.hasRun = true;
      task.state = 'running';
      task.startedAt = this.world.time.now;
      const run = submission.relay?.run ?? (submission.folder ? runWrapper : runOwnJob);
      task.cancel = run(this.world, task, (ending) => this.finish(task, ending));
    }
  }

  finish(task, ending) {
    const { startedAt } = task;
    const seconds = (this.world.time.now - startedAt) / second;
    if (startedAt)
      (task.stays ??= []).push({ ...holding, startedAt, seconds, cpuSeconds: seconds || null, isFinal: true });
    if (ending === 'requeue') this.enqueue(task);
    else Object.assign(task, { state: 'ended', ending, endedAt: this.world.time.now });
    if (!this.isTakingOrder) this.dispatch(task.submission);
  }

  cancel(task) {
    if (task.state !== 'ended') this.finish(task, task.state === 'running' ? task.cancel() : cancelled);
  }

  tasksOf({ id, task: number }) {
    const tasks = this.submissions.find((submission) => submission.id === id)?.tasks ?? [];
    return tasks.filter((task) => number === null || task.number === number);
  }

  describe({ submission, number, state, startedAt, endedAt, ending, stays = [] }) {
    const { id, name, isPlain, submittedAt } = submission;
    const node = startedAt && 'node1';
    const going = { ...holding, startedAt, seconds: null, cpuSeconds: null, isFinal: false };
    const stay = startedAt && (state === 'ended' ? stays.at(-1) : going);
    const earlierStays = state === 'ended' ? stays.filter((one) => one !== stay) : [];
    return jobWith({
      ...{ id, name, task: isPlain ? null : number, state, node, submittedAt, startedAt, endedAt, ending },
      ...(stay && { stay }),
      ...(earlierStays.length > 0 && { earlierStays }),
    });
  }

  submit(path, { name, size, throttle }) {
    const { world } = this;
    const [, runFolder, number] = /^(.*)\/_chunkwatch\/arrays\/(\d+)$/.exec(path);
    world.ledger.submitted(name, world.folders.get(runFolder), Number(number));
    const send = () =>
      this.add({
        name,
        size,
        throttle: world.site.hasNoThrottle ? null : throttle,
        folder: world.folders.get(runFolder),
        number: Number(number),
        isPlain: world.site.singleIsPlain === true && size === 1,
      }).id;
    const unclear = { kind: 'unclear', message: 'Socket timed out on send/recv operation' };
    const replies = {
      'tells the truth': () => ({ kind: 'accepted', jobId: send() }),
      'is busy': () => ({ kind: 'busy', message: 'Too many jobs.' }),
      refuses: () => ({ kind: 'refused', message: 'No such queue.' }),
      'submits nothing, and times out': () => unclear,
      'submits, and says that it failed': () => send() && unclear,
      'times out, and submits much later': () => world.time.after(world.dice.between(1, 4 * minute), send) && unclear,
      'submits nothing, and names a job': () => ({ kind: 'accepted', jobId: '99999999' }),
      'submits, and names another job': () => send() && { kind: 'accepted', jobId: world.bystander.id },
    };
    return replies[world.faults.submitCommand(Object.keys(replies))]();
  }

  /** The `Scheduler` of the engine, but for its delays and failures. */
  calls = {
    list: ({ endedAfter = Infinity, folds = false } = {}) => {
      const { time, site, faults } = this.world;
      const isShown = (task) => {
        if (task.state === 'ended')
          return task.ending && (time.now - task.endedAt < site.listsEndedMs || task.endedAt >= endedAfter);
        task.omissions = faults.omits(task) ? task.omissions + 1 : 0;
        return task.omissions === 0;
      };
      const jobs = this.tasks.filter(isShown).map((task) => this.describe(task));
      const rowOf = (job) => (job.state === 'queued' && job.task !== null ? JSON.stringify({ ...job, task: 0 }) : job);
      return [...groupBy(jobs, rowOf).values()].flatMap((row) =>
        row.length > 1
          ? jobsOfTasks(
              row[0],
              row.map(({ task }) => task),
              folds,
            )
          : row,
      );
    },
    finished: ({ endedAfter }) => {
      const { time, site } = this.world;
      if (site.accountingLagMs === null) return null;
      // A task that is deleted while it waits leaves no record.
      const isRecorded = ({ ending, startedAt, endedAt }) =>
        ending && startedAt && endedAt >= endedAfter && endedAt + site.accountingLagMs <= time.now;
      return this.tasks.filter(isRecorded).map((task) => this.describe(task));
    },
    newlyFinished: (window, wantedAfter, known) => {
      const records = this.calls.finished(window);
      const secondOf = ({ endedAt }) => Math.floor(endedAt / second);
      const sizes = [...groupBy(records ?? [], secondOf)].map(([at, own]) => [at, JSON.stringify(own).length]);
      const news = sizes.flatMap(([at, size]) => (known.get(at) === size ? [] : at));
      const from = Math.min(Math.floor(wantedAfter / second), ...news);
      return (
        records && { records: records.filter((one) => secondOf(one) >= from), tally: new Map([...known, ...sizes]) }
      );
    },
    submit: (path, request) => this.submit(path, request),
    control: (order, jobs) => {
      const tasks = jobs.flatMap((job) => this.tasksOf(job));
      for (const task of tasks) this.world.ledger.ordered(order, task);
      // Nothing starts in the middle of an order.
      this.isTakingOrder = true;
      for (const task of tasks) {
        if (order === 'cancel') this.cancel(task);
        else if (order === 'hold' && task.state === 'queued') task.state = 'held';
        else if (order === 'release' && task.state === 'held') task.state = 'queued';
      }
      this.isTakingOrder = false;
      for (const submission of new Set(tasks.map((task) => task.submission))) this.dispatch(submission);
    },
    setThrottle: (id, throttle) => {
      const submission = this.submissions.find((one) => one.id === id);
      if (!submission) return;
      this.world.ledger.ordered('throttle', submission.tasks[0]);
      submission.throttle = throttle;
      this.dispatch(submission);
    },
    requeue: (jobs) =>
      jobs.filter((job) => {
        const [task] = this.tasksOf(job);
        if (task?.state === 'ended') this.enqueue(task);
        return task !== undefined;
      }),
    inspect: () => ({ reason: null }),
  };
}
