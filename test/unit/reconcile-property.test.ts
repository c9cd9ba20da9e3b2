// One chunk in a small model of a cluster, under random orders of events, looks, failed polls, clicks and restarts.
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { applyAction, restart, restingState } from '../../server/model/attempt/intents';
import { isWithdrawn, newAttempt, watching } from '../../server/model/attempt/attempt';
import { jobWith } from '../../server/model/cluster/job';
import { readLogSigns } from '../../server/model/attempt/log-signs';
import { reconcile, waitsAsBefore } from '../../server/model/attempt/reconcile';
import { withRequest } from '../../server/model/run/resources';
import { defaultRetry, retryFor } from '../../server/model/run/retry';
import { noResources } from '../../server/model/run/run';
import { reachedBy } from '../../server/model/attempt/states';
import { parseReport } from '../../server/sources/native/report';

const policy = { ...defaultRetry, exit: 1, time: [120, 240] };
const typed = { ...noResources, memoryBytes: 1024, timeSeconds: 60 };
const mostAutomaticTries = 1 + 4 + policy.time.length + policy.node + policy.exit;

class World {
  now = 0;
  jobs = [];
  clicks = 0;
  /** All that chunkwatch stores. */
  stored = { state: 'waiting', live: null, history: [], asked: typed };

  constructor(private accountingWorks) {}

  get job() {
    return this.jobs[this.stored.live?.array - 1];
  }

  // What the cluster does.
  start(job) {
    if (job?.state !== 'queued') return;
    if (job.lines.includes('revoked') || job.lines.includes('succeeded'))
      return void Object.assign(job, { state: 'ended', ending: { verdict: 'exited', exitCode: 0 } });
    job.lines.push('claim 1', `start ${this.now / 1000 + 1} n`);
    job.state = 'running';
  }

  end(job, how) {
    if (job?.state !== 'running') return;
    const exitCode = { succeed: 0, exit: 3 }[how] ?? null;
    if (exitCode !== null) job.lines.push(`end ${this.now / 1000 + 2} ${exitCode}`, ...(exitCode ? [] : ['succeeded']));
    job.state = how === 'requeue' ? 'queued' : 'ended';
    job.ending =
      how === 'vanish' || how === 'requeue'
        ? null
        : { verdict: exitCode === null ? how : 'exited', exitCode, detail: how };
  }

  // What the engine does.
  look(kind) {
    const { stored, job } = this;
    if (!stored.live || kind === 'fails') return;
    if (stored.live.watch.stop && job.lines.length === 0) job.lines.push('revoked');
    const seen = jobWith({ id: '1', task: 1, name: 'a', state: job.state, ending: job.ending });
    const queue = {
      askedAt: this.now - 1,
      job: job.state === 'ended' || kind === 'omits' ? null : seen,
      record: this.accountingWorks && job.ending ? seen : null,
      accountingWorks: this.accountingWorks,
    };
    const traces = {
      log: readLogSigns(''),
      notice: null,
      aliveAt: job.state === 'running' ? this.now : null,
      logBytes: 0,
    };
    const sighting = {
      queue: kind === 'files' ? undefined : queue,
      report: job.lines.length > 0 ? parseReport(job.lines) : undefined,
      traces,
    };
    const attempt = reconcile(stored.live, sighting, {
      array: job.array,
      now: this.now,
      fileLatencyMs: 120_000,
      memoryPercent: 99,
    });
    if (!sighting.report && waitsAsBefore(stored.live, queue.job))
      expect({ ...attempt, watch: { ...attempt.watch, traces: stored.live.watch.traces } }).toEqual(stored.live);
    const next = attempt.state === 'done' ? null : (attempt.watch ?? stored.live.watch).next;
    Object.assign(stored, { live: attempt.watch && attempt, state: next ?? attempt.state });
    if (attempt.watch || isWithdrawn(attempt)) return;
    stored.history.push(attempt);
    const request = !next && retryFor(policy, {}, { history: stored.history, asked: stored.asked, typed });
    if (request) Object.assign(stored, { state: 'waiting', asked: withRequest(stored.asked, request) });
  }

  order() {
    const { stored, job } = this;
    const { stop, report } = stored.live?.watch ?? {};
    if (!stop || stop.cancel === 'sent' || (stop.ifUnstarted && !report?.revoked)) return;
    if (job.state !== 'ended')
      Object.assign(job, { state: 'ended', ending: { verdict: 'cancelled', exitCode: null, detail: '' } });
    stored.live = watching(stored.live, { stop: { ...stop, cancel: 'sent' } });
  }

  submit() {
    const { stored } = this;
    if (stored.state !== 'waiting' || stored.live) return;
    const array = { number: this.jobs.length + 1, state: 'accepted', jobId: '1', resources: stored.asked };
    this.jobs.push({ array, state: 'queued', lines: [], ending: null });
    Object.assign(stored, {
      live: { ...newAttempt(1, stored.history.length + 1, array, 1), state: 'queued' },
      state: 'queued',
    });
  }

  click(action) {
    const { stored } = this;
    if (
      action === 'restart'
        ? !stored.live || !['queued', 'running'].includes(stored.state)
        : !reachedBy[action].includes(stored.state)
    )
      return;
    this.clicks++;
    if (stored.live) stored.live = action === 'restart' ? restart(stored.live) : applyAction(stored.live, action);
    stored.state = stored.live ? (stored.live.watch.next ?? stored.state) : restingState[action];
  }

  step([kind, detail]) {
    const wasDone = this.stored.state === 'done' && !this.stored.live;
    this.now += 30_000;
    if (kind === 'start') for (const job of this.jobs) this.start(job);
    else if (kind === 'end') for (const job of this.jobs) this.end(job, detail);
    else if (kind === 'reboot') this.stored = JSON.parse(JSON.stringify(this.stored));
    else this[kind](detail);

    const mayRun = this.jobs.filter(({ state, lines }) => state !== 'ended' && !lines.includes('revoked'));
    expect(mayRun.length, 'live attempts').toBeLessThanOrEqual(1);
    expect(!wasDone || this.stored.state === 'done', 'a done chunk stays done').toBe(true);
    expect(this.stored.history.length, 'tries').toBeLessThanOrEqual(mostAutomaticTries + this.clicks);
    if (this.stored.state === 'done') expect(this.jobs.some(({ lines }) => lines.includes('succeeded'))).toBe(true);
  }
}

const endings = ['succeed', 'exit', 'memory', 'time', 'node', 'vanish'];
const steps = fc.constantFrom(
  ...['submit', 'submit', 'start', 'start', 'order', 'order', 'reboot'].map((kind) => [kind]),
  ...[...endings, 'requeue'].map((how) => ['end', how]),
  ...['poll', 'poll', 'poll', 'poll', 'files', 'files', 'omits', 'fails'].map((kind) => ['look', kind]),
  ...['kill', 'hold', 'resume', 'restart'].map((action) => ['click', action]),
);

test('never two live attempts, no done chunk undone, retries bounded, and every run comes to rest', () => {
  const property = fc.property(
    fc.array(steps, { minLength: 20, maxLength: 120 }),
    fc.boolean(),
    fc.constantFrom(...endings),
    (story, accountingWorks, lastly) => {
      const world = new World(accountingWorks);
      for (const step of story) world.step(step);
      const atRest = () => !world.stored.live && world.stored.state !== 'waiting';
      for (let round = 0; round < 200 && !atRest(); round++) {
        for (const step of [['submit'], ['start'], ['end', lastly], ['look', 'poll'], ['order']]) world.step(step);
      }
      expect(atRest()).toBe(true);
    },
  );
  fc.assert(property, { seed: 20261225, numRuns: 1500 });
});
