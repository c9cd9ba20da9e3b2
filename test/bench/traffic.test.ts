// What is sent to and from the cluster, as a run grows.
import { readFileSync } from 'node:fs';
import { setTimeout as pause } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { accountingFormat, originFormat, queueFormat } from '../../server/schedulers/slurm/answers';
import { closing, dashboard, labDashboard } from '../support/fixtures';
import { onLab } from '../support/lab';
import { lab } from '../support/machine.js';
import { knownAt, startRelay, startSshd } from '../support/sshd';
import { until } from '../support/until';
import { cpuSeconds, report, seconds } from './measure';
import { paperRun } from './paper-run';

/** A way to the lab that is metered. `perPoll` gives the bytes, and the CPU time of the sshd and all that it starts. */
async function meteredLink() {
  const sshd = closing(await startSshd());
  const relay = closing(await startRelay(sshd.port));
  const knownHosts = dashboard().write('known_hosts', knownAt(relay.port));
  async function perPoll(app, polls = 30, beforeEach = () => {}) {
    await app.polls(3, 'lab');
    const before = { bytes: relay.bytes(), cpu: cpuSeconds(sshd.pid) };
    for (let i = 0; i < polls; i++) {
      beforeEach();
      await app.polls(1, 'lab');
    }
    return { bytes: (relay.bytes() - before.bytes) / polls, ms: (1000 * (cpuSeconds(sshd.pid) - before.cpu)) / polls };
  }
  return { settings: { port: relay.port, knownHosts, poll: '1s' }, perPoll };
}

/** Finishes all but ten, which go on running. The polls that follow are measured. */
async function pollAfter(count) {
  const { settings, perPoll } = await meteredLink();
  const { slurm, app, becomes } = await paperRun({ n: { count: count + 10 } }, settings);
  while (slurm.ended.length < count) {
    // As fast as the server keeps up.
    slurm.start(1000);
    slurm.finish(Math.min(1000, count - slurm.ended.length));
    await becomes(({ counts }) => counts.done >= slurm.ended.length - 4000 && counts.queued + counts.running > 0);
    await pause(0);
  }
  await becomes(({ counts }) => (slurm.start(10), counts.done === count && counts.running === 10));
  await until(() => !slurm.squeue().includes('COMPLETED'));
  const idle = await perPoll(app);
  await app.cli('stop');
  return idle;
}

test('a poll after many chunks have finished', async () => {
  const [few, many] = [await pollAfter(1000), await pollAfter(100_000)];
  report('An idle poll with 100,000 finished against 1,000, in CPU time on the cluster', many.ms, few.ms, 2, 'ms');
  report('The same, in bytes', many.bytes, few.bytes, 2, 'B');
  expect(few.bytes).toBeGreaterThan(0);
});

test('an adopted run', async () => {
  const costs = [];
  for (const count of [1000, 10_000]) {
    const [{ settings, perPoll }, { app, site }] = [await meteredLink(), labDashboard('slurm')];
    // Only the look is measured, and not the lab's other jobs.
    site.fault('squeue', 'true');
    site.fault('sacct', "echo 'JobID|'");
    app.configure({ lab: site.cluster({ ...settings, filePoll: '1h' }) });
    // One job is never submitted, which keeps the run under watch.
    onLab(`cd ${site.folder}; Rscript -e "library(batchtools); makeRegistry('registry'); batchMap(identity, 0:${count})"
      cd registry; for i in $(seq ${count}); do echo >results/$i.rds; echo >logs/job$i.log; done`);
    expect((await app.json('adopt', `${site.folder}/registry`, '--cluster', 'lab')).total).toBe(count + 1);
    const idle = await perPoll(app, 10);
    // Before each look, five logs grow.
    const grow = () =>
      onLab(`cd ${site.folder}/registry/logs; for i in 1 2 3 4 5; do echo >>job$((RANDOM % ${count} + 1)).log; done`);
    costs.push({ ...idle, busy: await perPoll(app, 10, grow) });
    await app.cli('stop');
  }
  const [few, many] = costs;
  report(
    'An idle look at a batchtools registry of 10,000 against 1,000, in CPU time there',
    many.ms,
    few.ms,
    null,
    'ms',
  );
  report('The same, in bytes', many.bytes, few.bytes, 2, 'B');
  report('A look at 10,000 in which five have changed, against an idle one', many.busy.bytes, many.bytes, null, 'B');
});

test('50,000 chunks are polled, killed and collected, with no query or command line that grows with them', async () => {
  const count = 50_000;
  const { slurm, app, id, becomes, flow } = await paperRun(
    { n: { count } },
    { poll: '5s' },
    { outputs: { x: 'x.csv' } },
  );
  const submitting = await seconds(() => becomes(({ counts }) => counts.queued === count));
  slurm.start(2000);
  // Every second one first, which no range can name.
  const scattered = Array.from({ length: count / 2 }, (_, i) => 2 * i + 1).join();
  const killing = await seconds(async () => {
    await app.api(`/runs/${id}/kill`, { only: scattered });
    await becomes(({ counts }) => counts.killed === count / 2);
    await app.json('kill', id);
    await becomes(({ state }) => state === 'killed');
  });
  expect(slurm.squeue()).not.toMatch(/PENDING|RUNNING/);

  expect(await app.json('resume', id)).toEqual({ reached: count, skipped: 0 });
  const before = slurm.ended.length;
  await flow(3000, () => slurm.ended.length === before + count, { output: (chunk) => `double\n${2 * chunk}\n` });
  const [{ path }] = (await app.json('collect', id)).results;
  const rows = Array.from({ length: count }, (_, i) => `${i + 1},${2 * i + 2}\n`);
  expect(readFileSync(path, 'utf8') === `n,double\n${rows.join('')}`).toBe(true);

  const commandLines = (...commands) =>
    slurm.calls.filter(([name]) => commands.includes(name)).map((call) => call.join(' '));
  // But for its time, each query is word for word the same, whatever is in the queue.
  const queries = commandLines('squeue', 'sacct').map((line) => line.replace(/ -S [\dT:-]{19} /, ' -S TIME '));
  expect([...new Set(queries)].sort()).toEqual([
    `sacct -u ${lab.user} -S TIME -P -D --noconvert -o ${accountingFormat},${originFormat({ release: 0 })}`,
    `squeue -u ${lab.user} -a -h -t all -O ${queueFormat}`,
  ]);
  expect(Math.max(...commandLines('scancel', 'sbatch').map(({ length }) => length))).toBeLessThan(8000);
  report('Killing 50,000 chunks, against submitting them', killing, submitting);
});
