// The scheduler commands that a poll really runs, for a user with a great many jobs.
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { crowdedSchedulers, writeCrowd } from '../stand-ins/crowd';
import { until } from '../support/until';
import { watchCluster } from '../support/watched-cluster';

const size = 20_000;

/** A run at its most demanding: at each poll it has lost a job, and wants to know why others are in error. */
const demandingRun = (problems) => ({
  isActive: true,
  async prepare(listing, scheduler) {
    listing.wantRecord(null, { startedAfter: listing.listedAt, endedAfter: listing.listedAt }, 0, undefined);
    for (const job of listing.jobs) if (job.state === 'error') await scheduler.inspect(job);
  },
  noteListing: () => Promise.resolve(),
  noteProblem: (problem) => problems.push(problem),
});

test.each(crowdedSchedulers)('%s: three calls at most, of which one is to accounting', async (scheduler) => {
  const folder = mkdtempSync(join(tmpdir(), 'chunkwatch-crowd-'));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  writeCrowd(folder, scheduler, size);
  const settings = { scheduler, setup: `PATH=${folder}/bin:$PATH`, poll: '1s' };
  const problems = [];
  const watched = watchCluster(settings, [demandingRun(problems), demandingRun(problems)]);
  const pollsSoFar = () =>
    readFileSync(join(folder, 'calls'), 'utf8')
      .split(/^(?=squeue|qstat -xml -u|bjobs -u|qselect -u \S+$)/m)
      .slice(1);
  await watched.job(
    scheduler === 'pbs' || scheduler === 'torque' ? '120000.pbs01.a-long-name.cluster.example.org' : '120000',
  );
  const polls = (await until(pollsSoFar, ({ length }) => length > 2)).map((calls) => calls.trim().split('\n'));
  expect(watched.database.all('select count(*) as jobs from jobs')).toEqual([{ jobs: size }]);
  expect(problems).toEqual([]);
  for (const [i, calls] of polls.entries()) {
    // On a busy machine, a poll's last call may begin after the next listing has.
    expect(polls.slice(0, i + 1).flat().length, polls.join(' | ')).toBeLessThanOrEqual(3 * (i + 1));
    expect(calls.filter((call) => /^(?:sacct|qacct|bhist|qselect .*-H)/.test(call)).length).toBeLessThanOrEqual(1);
  }
});
