// One relay job, by the protocol of relay.sh. Between any two of its acts it may stand still for minutes, or be killed.
// It asks the judge, since the differential test shows that the script's verdicts are the same.
import { crc32 } from 'node:zlib';
import { endedByItself, judge } from '../../../server/model/attempt/judge';
import { readLogSigns } from '../../../server/model/attempt/log-signs';
import { marks } from '../../../server/model/relay/baton';
import { totalChunks } from '../../../server/model/run/axes';
import { chunksPerJob } from '../../../server/model/run/batches';
import { groupOf } from '../../../server/model/run/run';
import { parseReport } from '../../../server/sources/native/report';
import { minute, second } from './time';

const exited = { verdict: 'exited', exitCode: 0, detail: 'It exited with 0.' };
const sum = (values) => values.reduce((a, b) => a + b, 0);

/** From the latest turn to the next, in one moment. */
class Decision {
  replaced = [];
  isSilent = false;

  constructor(world, relay) {
    this.world = world;
    this.turn = structuredClone({ ...relay.latest, drafts: [] });
    this.plan = relay.plans.get(this.turn.planKey);
    const before = JSON.stringify(this.turn.steps);
    for (const step of this.turn.steps) for (const [i, row] of step.rows.entries()) this.follow(step, i + 1, row);
    const own = sum(this.turn.steps.flatMap((step) => step.arrays.map((array) => this.jobsOf(step, array))));
    const names = this.turn.steps.flatMap(({ arrays }) => arrays.map(({ name }) => name));
    const others = world.scheduler.liveTasks.filter(({ submission: one }) => one.folder && !names.includes(one.name));
    this.room = Math.min(this.turn.room.share - own, this.turn.room.inAll - own - others.length);
    for (const [s, step] of this.turn.steps.entries()) this.submit(step, this.plan.steps[s]);
    this.hasChanged = JSON.stringify(this.turn.steps) !== before;
    this.isOver = !this.isReady && this.turn.steps.every((step) => step.arrays.every((one) => !this.jobsOf(step, one)));
  }

  tasksOf({ name }) {
    return this.world.scheduler.tasks.filter(({ submission }) => submission.name === name);
  }

  taskOf(step, array, chunk) {
    return this.world
      .folderAt(step.path)
      .arrays.get(array)
      ?.attempts.find((one) => one.chunk === chunk)?.task;
  }

  jobsOf(step, array) {
    const isOwn = (row) => row.state === 'live' && row.array === array.number && !row.isSilent;
    const unfinished = step.rows.flatMap((row, i) => (isOwn(row) ? (this.taskOf(step, row.array, i + 1) ?? -i) : []));
    return Math.max(new Set(unfinished).size, this.tasksOf(array).filter(({ state }) => state !== 'ended').length);
  }

  outcome(step, chunk, row) {
    const { time, site, config } = this.world;
    const folder = this.world.folderAt(step.path);
    const array = step.arrays.find(({ number }) => number === row.array);
    const staged = folder.arrays.get(row.array);
    const attempt = { chunk, array: row.array };
    const report = folder.calls.readReports([attempt], []).get(chunk);
    if (report?.marked) return 'unsure';
    if (report?.revoked) return 'withdrawn';
    if (!staged) return 'live';
    const number = this.taskOf(step, row.array, chunk);
    const task = this.tasksOf(array).find((one) => one.number === number);
    const isAlone = array.grouped && endedByItself(report);
    if (!isAlone && task && task.state !== 'ended') return 'live';
    const hasBegun = ({ chunk: other }) => folder.status.get(`${other}.${row.array}`)?.[0].text.startsWith('claim');
    const takeBack = () => {
      folder.calls.revoke([attempt]);
      return parseReport(folder.status.get(`${chunk}.${row.array}`).map(({ text }) => text)).revoked
        ? 'withdrawn'
        : 'live';
    };
    const isListed = this.tasksOf(array).some(({ state }) => state !== 'ended');
    if (array.state !== 'accepted' && !staged.array.jobId && !isListed && !staged.attempts.some(hasBegun))
      return takeBack();

    const goneMs = time.now - (task?.endedAt ?? staged.stagedAt);
    const isOverdue = goneMs >= config.fileLatencyMs;
    const ending = !isAlone && task?.startedAt && goneMs >= (site.accountingLagMs ?? Infinity) ? task.ending : null;
    const raw = folder.calls.readTraces([{ ...attempt, task: number }]).get(chunk);
    const notice = !isAlone && raw.schedulerOutput && report?.entries <= 1 ? JSON.parse(raw.schedulerOutput) : null;
    if ([ending, notice].some((one) => one?.verdict === 'cancelled') && !report) return 'cancelled';
    if (!isAlone && !isOverdue && (!ending || !report || report.entries > 1 || report.exitCode === null)) return 'live';
    if (!report && ending && array.grouped && staged.attempts.some((one) => one.task === number && hasBegun(one)))
      return takeBack();
    if (!ending && !notice && !endedByItself(report)) return 'silent';
    const found = report && judge({ report, ending, traces: { log: readLogSigns(raw.logTail), notice } });
    if (found?.cause === 'node' && !isOverdue) return 'live';
    return found?.state === 'killed' ? 'cancelled' : (found?.cause ?? found?.state ?? 'unsure');
  }

  follow(step, chunk, row) {
    if (row.state !== 'live') return;
    const found = this.outcome(step, chunk, row);
    const kind = this.turn.kinds[row.kind - 1];
    row.isSilent = found === 'silent';
    this.isSilent ||= row.isSilent;
    if (found === 'live' || found === 'silent') return;
    if (found === 'cancelled') this.turn.wasCancelled = true;
    if (found === 'withdrawn') row.tries--;
    const next = {
      withdrawn: () => kind.same,
      node: () => row.nodes-- > 0 && kind.same,
      time: () => (row.continues-- > 0 ? kind.same : kind.time),
      memory: () => kind.memory[0]?.[1],
    }[found]?.();
    row.state = next > 0 ? 'waiting' : ({ done: 'done', cancelled: 'killed' }[found] ?? 'failed');
    if (next > 0) row.kind = next;
  }

  /** Null while some input is not done. */
  inputsOf({ inputs }, chunk) {
    const groups = (inputs.get(chunk) ?? []).map(({ run, chunks }) => {
      const { rows } = this.turn.steps.find(({ path }) => path === run.folder);
      const isOpen = chunks.length > 0 && chunks.every((one) => rows[one.chunk - 1].state === 'done');
      return isOpen && { run, chunks: chunks.map((one) => ({ chunk: one.chunk, array: rows[one.chunk - 1].array })) };
    });
    return groups.every(Boolean) ? groups : null;
  }

  submit(step, planned) {
    const { spec } = planned.run;
    const count = (state) => step.rows.filter((row) => row.state === state).length;
    step.isGuarded ||= step.holdAfter > 0 && count('done') === 0 && count('failed') >= step.holdAfter;
    const hasThrottle = this.plan.commands.setThrottle !== null;
    const taken = (array) => Math.min(this.jobsOf(step, array), array.ceiling);
    let free = (step.maxRunning ?? Infinity) - sum(step.arrays.map(taken));
    for (const array of step.maxRunning && hasThrottle ? step.arrays : []) {
      const isListed = this.tasksOf(array).some(({ state }) => state !== 'ended');
      const gain = isListed ? Math.min(free, this.jobsOf(step, array) - array.ceiling) : 0;
      if (gain <= 0) continue;
      Object.assign(array, { ceiling: array.ceiling + gain, isRaised: true });
      free -= gain;
    }
    if (this.isSilent || this.turn.wasCancelled || step.isGuarded) return;
    const batches = new Map();
    for (const [i, row] of step.rows.entries()) {
      const groups = row.state === 'waiting' && this.inputsOf(planned, i + 1);
      if (!groups) continue;
      this.isReady = true;
      const job = groupOf(spec.grouping, i + 1, totalChunks(spec.axes));
      const batch = batches.get(row.kind) ?? { throttle: 0, size: 0, members: [] };
      const { resources } = this.turn.kinds[row.kind - 1];
      const isFull = batch.members.filter(({ task }) => task === batch.size).length >= chunksPerJob(spec, resources);
      if (batch.job !== job || isFull) {
        const hasPlace = free > 0 || (hasThrottle && batch.size > 0);
        if (this.room < 1 || !hasPlace || batch.size >= this.turn.kinds[row.kind - 1].forms.size) continue;
        Object.assign(batch, { job, size: batch.size + 1, throttle: batch.throttle + Number(free-- > 0) });
        this.room--;
      }
      batches.set(row.kind, batch);
      batch.members.push({ row, chunk: i + 1, task: batch.size, groups });
    }
    for (const [kind, batch] of batches) this.draft(step, spec, this.turn.kinds[kind - 1].forms, batch);
  }

  draft(step, { axes }, forms, { size, throttle, members }) {
    const number = step.nextArray++;
    const form = (size === 1 && forms.plain ? forms.plain : forms.array).array;
    const limit = step.maxRunning && throttle;
    const array = {
      ...{ ...form, number, size, numbers: undefined, throttle: limit, ceiling: limit },
      ...{ name: form.name.replace(marks.array, number), grouped: members.length > size },
    };
    const digestOf = ({ run, chunks }) =>
      crc32(`${run.spec.step?.name ?? ''} ${chunks.map((one) => `${one.chunk}.${one.array}`).join()}`);
    const attempts = members.map(({ row, chunk, task, groups }) => {
      if (row.array > 0) this.replaced.push([step.path, { chunk, array: row.array }]);
      Object.assign(row, { state: 'live', array: number, tries: row.tries + 1 });
      const inputs = groups.length > 0 ? crc32(groups.map(digestOf).sort().join()) >>> 1 : null;
      return { chunk, task, number: row.tries, inputs };
    });
    step.arrays.push({ ...array, ceiling: limit ?? size });
    const { world } = this;
    const staged = { array, attempts, stagedAt: world.time.now, knownAt: this.turn.knownAt, draft: ++world.drafts };
    const earlierAxes = members[0].groups.map(({ run }) => [run.folder, run.spec.axes]);
    const given = { axes, earlierAxes, groups: new Map(members.map(({ chunk, groups }) => [chunk, groups])) };
    this.turn.drafts.push({ path: step.path, staged, given });
  }
}

async function takeOver(world, relay, pause) {
  const { scheduler } = world;
  let number = relay.turns.length;
  const isLatest = () => relay.turns.length === number;
  relay.install();
  const { run } = relay.plans.get(relay.latest.planKey).steps[0];
  const isKeeper = (relay.whole.keeper ?? run.origin.keeper) === run.origin.keeper;
  const decision = isKeeper && relay.whole.storedRuns[0].version === run.version && new Decision(world, relay);
  const { turn } = decision;
  await pause();
  if (decision.hasChanged) {
    for (const [path, attempt] of decision.replaced) world.folderAt(path).appendHere(attempt, ['revoked']);
    if (!relay.take(++number, turn)) return;
    world.log('relay: takes turn', number);
    await pause();
    if (isLatest()) relay.install();
    for (const { path, staged } of turn.drafts) {
      await pause();
      if (!isLatest()) return;
      await pause();
      scheduler.submit(`${path}/_chunkwatch/arrays/${staged.array.number}`, staged.array);
    }
  }
  for (const { name, ceiling, isRaised } of decision ? turn.steps.flatMap(({ arrays }) => arrays) : []) {
    const submission = scheduler.submissions.find((one) => one.name === name);
    if (isRaised && submission && isLatest()) scheduler.calls.setThrottle(submission.id, ceiling);
  }
  await pause();
  if (!decision || decision.isOver) relay.take(number + 1, { isGoing: false, steps: relay.latest.steps });
}

/** Gives the function that cancels it. */
export function runRelay(world, relay, finish) {
  const { time, faults, dice } = world;
  let cancelTimer = () => {};
  // It never resolves for a relay that is killed, or that finds its folder gone.
  const pause = (ms = dice.between(10, 300)) =>
    new Promise((resolve) => {
      const fault = faults.strikes(0.25) && faults.note(dice.pick(['a relay is killed', 'a relay stands still']));
      cancelTimer = time.after(fault === 'a relay stands still' ? dice.between(second, 3 * minute) : ms, () => {
        const hasFolder = relay.whole.condition === 'there' && relay.whole.relay === relay;
        if (fault === 'a relay is killed' || !hasFolder) finish({ ...exited, exitCode: 1 });
        else resolve();
      });
    });
  async function job() {
    await pause();
    if (relay.latest?.isGoing) relay.queueTimer();
    const { leaseEnds } = relay;
    while (relay.latest?.isGoing && time.now < leaseEnds && relay.leaseEnds === leaseEnds) await pause(20 * second);
    if (relay.latest?.isGoing && time.now >= relay.leaseEnds) await takeOver(world, relay, pause);
    await pause();
    relay.tend(20 * second);
    finish(exited);
  }
  job().catch((error) => world.violate(error.stack));
  return () => {
    cancelTimer();
    return { verdict: 'cancelled', exitCode: null, detail: 'It was cancelled.' };
  };
}
