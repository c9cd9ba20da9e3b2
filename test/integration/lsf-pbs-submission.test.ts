// What a site's limits and a user's own variables do to the commands of LSF and PBS, against the stand-ins.
import { spawnSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { noResources } from '../../server/model/run/run';
import { jobScript } from '../../server/schedulers/job-script';
import { lsf } from '../../server/schedulers/lsf';
import { pbs, torque } from '../../server/schedulers/pbs';
import { standInDashboard } from '../support/fixtures';
import { StandInSite } from '../support/stand-in-site';
import { until } from '../support/until';

// Each takes some seconds to stop, so they stop together.
const sites = [];
afterAll(() => Promise.all(sites.map((site) => site.close())));

/** The scheduler's adapter, for a user whose login runs `profile`. */
async function loggedIn(flavour, profile = '') {
  const site = new StandInSite(flavour);
  sites.push(site);
  const exec = async (script) => {
    const program = `${site.setup}\n${profile}\n${script}`;
    const { status, stdout, stderr } = spawnSync('timeout', ['10', 'bash', '-c', program], {
      encoding: 'utf8',
      timeout: 20_000,
    });
    if (status === 124) throw new Error('The scheduler gave no answer.');
    return { code: status, stdout, stderr, time: Date.now() };
  };
  const scheduler = await ({ pbs, torque }[flavour] ?? lsf).open(exec, { memoryUnit: null, memoryPerCore: null }, null);
  function submit({ size = 1, resources = {}, command = 'true' } = {}) {
    const request = { name: 'sweep', size, throttle: null, resources: { ...noResources, ...resources } };
    const { lines } = jobScript(scheduler, request, site.folder, null);
    writeFileSync(join(site.folder, 'job.sh'), ['#!/bin/bash', ...lines, command, ''].join('\n'));
    return scheduler.submit(site.folder, request);
  }
  return { site, scheduler, submit };
}

test('LSF at its limit on pending jobs is busy, and bsub does not wait', async () => {
  const { site, submit } = await loggedIn('lsf-10');
  writeFileSync(join(site.folder, 'lsb.params'), 'MAX_PEND_JOBS=2\n');
  expect(await submit({ size: 3 })).toEqual({
    kind: 'busy',
    message: 'bsub failed: User <me>: Pending job threshold reached. Job not submitted.',
  });
});

test("bsub submits and answers whatever the login sets, and the job keeps the login's zone and project", async () => {
  const { site, submit } = await loggedIn(
    'lsf-10',
    'export BSUB_QUIET=1 BSUB_CHK_RESREQ=1 TZ=Asia/Tokyo LSB_DEFAULTPROJECT=ice',
  );
  const reply = await submit({ command: 'echo "$TZ $LSB_DEFAULTPROJECT ${LSB_NTRIES-unset}" >seen' });
  expect(reply).toEqual({ kind: 'accepted', jobId: '1' });
  await until(() => site.lines(site, 'seen').length > 0);
  expect(site.lines(site, 'seen')).toEqual(['Asia/Tokyo ice unset']);
});

test("Torque's directives are read, and its ended jobs are listed, whatever the login sets", async () => {
  const { scheduler, submit } = await loggedIn('torque', "export PBS_DPREFIX='#MINE' PBS_QSTAT_NO_COMPLETE=1");
  expect((await submit({ command: 'exit 3' })).jobId).toMatch(/^1\[\]/);
  const [job] = await until(scheduler.list, ([first]) => first.state === 'ended');
  expect(job).toMatchObject({ name: 'sweep', task: 1, ending: { exitCode: 3 } });
});

test("a plain PBS job is task 1, though it was submitted from inside an array's task", async () => {
  const { site, scheduler, submit } = await loggedIn('pbs', 'export PBS_ARRAY_INDEX=7');
  const { task } = scheduler.scriptParts({ name: 'sweep', size: 1, throttle: null, resources: noResources }, '');
  await submit({ resources: { extra: ['-V'] }, command: `echo ${task} >"$PBS_O_WORKDIR/seen"` });
  await until(() => site.lines(site, 'seen').length > 0);
  expect(site.lines(site, 'seen')).toEqual(['1']);
});

test.each([
  ['pbs', { queue: 'workq@far.example.org' }, 'setup: export PBS_SERVER=far.example.org'],
  ['torque', { extra: ['-m n -q @far'] }, 'setup: export PBS_DEFAULT=far'],
])("%s: another server's queue is refused with the line that reaches it", async (flavour, resources, line) => {
  const { app, site } = standInDashboard(flavour);
  const file = app.write('run.yaml', JSON.stringify({ name: 'far', cluster: 'lab', command: 'true', resources }));
  expect(await app.cli('submit', file)).toMatchObject({ code: 2, stderr: expect.stringContaining(line) });
  expect(site.calls('qsub')).toEqual([]);
});

test("a queue may name the cluster's own server", async () => {
  const { scheduler } = await loggedIn('pbs');
  expect(scheduler.objection(['#PBS -q workq@PBS01.example.org:15001'])).toBeNull();
});
