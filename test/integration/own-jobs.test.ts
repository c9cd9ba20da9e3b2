// What the polls learn of jobs that were submitted by hand, on the stand-ins for LSF and PBS.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { StandInSite } from '../support/stand-in-site';
import { until } from '../support/until';
import { watchCluster } from '../support/watched-cluster';

// Each takes some seconds to stop, so they stop together.
const sites = [];
afterAll(() => Promise.all(sites.map((site) => site.close())));

const script = '#!/bin/bash\nn=$LSB_JOBINDEX$PBS_ARRAY_INDEX$PBS_ARRAYID; echo out $n; echo err $n >&2; exit 3\n';
const hasEnded = (job) => job.ending !== null;
const textsOf = (paths) => paths.map((path) => readFileSync(path, 'utf8'));

function setUp(flavour) {
  const site = new StandInSite(flavour);
  sites.push(site);
  writeFileSync(join(site.folder, 'job.sh'), script, { mode: 0o755 });
  site.shell('mkdir logs');
  const submit = (command) => /\d+(?:\[\])?(?:\.[\w.-]+)?(?=>|\n)/.exec(site.shell(command))[0];
  return { site, submit };
}

test.each(['lsf-10', 'volclava'])(
  '%s: jobs have their logs and requests, also one that bjobs never had',
  async (flavour) => {
    const { site, submit } = setUp(flavour);
    const unseen = submit('bsub -J brief -o logs ./job.sh');
    await until(() => site.liveJobs().length === 0);
    site.open(site, 'cleaned');
    const array = submit(`bsub -H -J 'fit[2,5-9:4]%2' -R 'rusage[mem=300]' -o 'logs/%J.%I.out' -e logs <job.sh`);
    const waiting = submit(`bsub -J 'after[1]' -w 'ended(${array})' true`);
    const watched = watchCluster(site.cluster());
    const { board } = watched;

    expect(textsOf(await board.logsOf(await watched.job(unseen, null, hasEnded)))).toEqual(['out 0\nerr 0\n']);
    const asked = await watched.job(array, 9, (job) => job.memoryBytes);
    expect(asked.memoryBytes).toBe(300 * 2 ** 20);
    expect(await watched.reasonOf(await watched.job(waiting, 1))).toBe(`It waits for job ${array}.`);
    expect(await board.submissionOf(asked)).toMatchObject({
      folder: site.folder,
      script: null,
      someOptions: ['-q', 'normal', '-o', 'logs/%J.%I.out', '-e', 'logs', '-R', 'rusage[mem=300]'],
    });
    site.shell(`rm cleaned; bresume ${array}`);
    for (const task of [2, 5, 9]) {
      const job = await watched.job(array, task, hasEnded);
      expect(textsOf(board.ownLogs(job))).toEqual([`out ${task}\n`, `err ${task}\n`]);
    }
  },
);

test.each([
  ['pbs', '-J 3-9:3 -o out.^array_index^'],
  ['torque', '-t 3,6-7 -o out'],
])('%s: jobs have their logs and submissions, and no secret is kept', async (flavour, flags) => {
  const { site, submit } = setUp(flavour);
  // Only a file that is clearly older than a job can stand for its script.
  await until(() => Number(site.shell('echo $(($(date +%s) - $(stat -c %Z job.sh)))')) > 2);
  const unseen = submit('qsub -j oe job.sh');
  await until(() => site.liveJobs().length === 0);
  const array = submit(`qsub -h ${flags} -e logs -l mem=300mb -v MY_TOKEN=hush job.sh`);
  const kind = flavour === 'torque' ? 'afteranyarray' : 'afterany';
  const waiting = submit(`qsub -o /dev/null -j oe -W 'depend=${kind}:${array}' job.sh`);
  const watched = watchCluster(site.cluster());
  const { board } = watched;

  expect(textsOf(await board.logsOf(await watched.job(unseen, null, hasEnded)))).toEqual(['out\nerr\n']);
  expect((await watched.job(waiting)).reason).toBe(`It waits for job ${array}.`);
  await watched.captured(await watched.job(array, 3), (origin) => origin.script);
  site.shell(`echo edited >job.sh; qrls '${array}'`);
  const job = await watched.job(array, 6, hasEnded);
  expect([job.memoryBytes, textsOf(board.ownLogs(job))]).toEqual([300 * 2 ** 20, ['out 6\n', 'err 6\n']]);
  expect(await board.submissionOf(job)).toMatchObject({
    folder: site.folder,
    script,
    args: [],
    options: `-h ${flags} -e logs -l mem=300mb -v MY_TOKEN`.split(' '),
    withheld: ['MY_TOKEN'],
  });
  expect(JSON.stringify(watched.database.all('select * from job_origins'))).not.toContain('hush');
});
