// Finding a scheduler, templates, and what goes wrong on LSF and PBS, against the stand-ins.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { waitFor } from '../support/dashboard';
import { standInDashboard, states } from '../support/fixtures';
import { until } from '../support/until';

const hello = { name: 'hello', cluster: 'lab', axes: { n: { count: 2 } }, command: 'echo hello' };
const template = (name) => join(import.meta.dirname, `../../examples/templates/${name}.liquid`);
// The lab's own schedulers may be installed on this machine.
const hideOthers = 'command() { case $2 in squeue) false ;; *) builtin command "$@" ;; esac; }';

test.each([
  ['lsf-10', 'LSF', '#BSUB -M 2048', '-json'],
  ['lsf-9', 'LSF', '#BSUB -M 2048', 'delimiter'],
  ['volclava', 'LSF', '#BSUB -M 2048', '-W'],
  ['pbs', 'PBS', '#PBS -l select=1:ncpus=4:mem=2048mb', '-f -w'],
  ['torque', 'Torque', '#PBS -l mem=2048mb', '-f -1'],
])('%s is found by itself, and runs with its starting template', async (flavour, label, request, form) => {
  const { app, site } = standInDashboard(flavour);
  app.configure({
    lab: site.cluster({ scheduler: 'auto', setup: `${site.setup}; ${hideOthers}`, template: template(site.scheduler) }),
  });
  const id = await app.submit({ ...hello, resources: { cores: 4, memory: '2G', time: '90m' } });
  expect(states(await app.rested(id))).toEqual(['done', 'done']);
  expect((await app.api('/clusters'))[0].scheduler).toBe(label);
  expect((await app.api(`/runs/${id}/chunks/1/script`)).job).toContain(`\n${request}\n`);
  expect([...site.calls('bjobs'), ...site.calls('qstat')].some((call) => call.includes(form))).toBe(true);
});

test('a mistake in a template is named with its line, and nothing is submitted', async () => {
  const { app, site } = standInDashboard('lsf-10');
  app.configure({
    lab: site.cluster({ template: app.write('site.liquid', '#BSUB -n 1\r\n#BSUB -M {{ memry }}\r\n') }),
  });
  const { code, stderr } = await app.cli('submit', app.write('run.yaml', JSON.stringify(hello)));
  expect([code, site.calls('bsub')]).toEqual([2, []]);
  expect(stderr).toMatch(/site.liquid:2: .*memry.*memory_mb/);
});

test('500 chunks for a queue that does not exist stop at the first refusal', async () => {
  const { app, site } = standInDashboard('lsf-10', { maxQueued: 100 });
  const id = await app.submit({ ...hello, axes: { n: { count: 500 } }, resources: { queue: 'nosuch' } });
  await app.rested(id);
  expect(await app.api(`/runs/${id}/failures`)).toMatchObject([
    { cause: 'submit', count: 500, evidence: 'bsub failed: nosuch: No such queue. Job not submitted.' },
  ]);
  expect([site.calls('bsub').length, (await app.api('/clusters'))[0].connection]).toEqual([1, 'connected']);
});

test('PBS: whole ids, a plain job for one chunk, and an array that is held only as a whole', async () => {
  const { app, site } = standInDashboard('pbs');
  const run = await app.rested(await app.submit({ ...hello, axes: {} }));
  expect(run.chunks[0].attempts[0]).toMatchObject({ state: 'done', jobId: '1.pbs01.a-long-name.cluster.example.org' });

  app.write('mine.sh', '#PBS -N mine\n#PBS -J 1-3%1\nsleep 600\n');
  const id = site.shell(`qsub ${app.folder}/mine.sh`).trim();
  const mine = async () =>
    (await app.api('/jobs'))
      .filter(({ name }) => name === 'mine')
      .map(({ state }) => state)
      .join();
  const act = (action, label) => app.api(`/jobs/${action}`, { jobs: [{ cluster: 'lab', name: 'mine', id: label }] });
  await until(mine, (seen) => seen === 'running,queued,queued');
  expect(await act('hold', id.replace('[]', '[2]'))).toEqual({
    reached: 0,
    skipped: 1,
    note: expect.stringContaining('whole array'),
  });
  expect(await act('hold', id)).toEqual({ reached: 2, skipped: 1 });
  await until(mine, (seen) => seen === 'running,held,held');
  await act('kill', id);
  await until(mine, (seen) => seen === 'killed,killed,killed');
  expect(await act('resume', id)).toMatchObject({
    reached: 0,
    byHand: expect.stringMatching(/ qsub .*-N mine -J 1-3 /),
  });
});

test('a cluster in Zurich whose clock is 5 minutes slow, seen from Tokyo', async () => {
  const { app, site } = standInDashboard('volclava');
  const fast = app.write(
    'fast-clock.cjs',
    'const { now } = Date; if (process.argv.includes("serve")) Date.now = () => now() + 300_000;',
  );
  Object.assign(app.env, { TZ: 'Asia/Tokyo', NODE_OPTIONS: `--require ${fast}` });
  app.configure({ lab: site.cluster({ setup: `${site.setup}; export TZ=Europe/Zurich` }) });
  const began = Date.now();
  // Between its two phases, the node's zone goes back an hour.
  const id = await app.submit({
    ...hello,
    command: `export TZ=Etc/GMT-2; phase a; ${waitFor('go')}; TZ=Etc/GMT-1; phase b; sleep 1`,
  });
  site.open(await app.until(id, ({ counts }) => counts.running === 2), 'go');
  const [{ phases, submittedAt, endedAt }] = (await app.rested(id)).chunks[0].attempts;
  const [job] = await app.api('/jobs');
  const whole = (Date.now() - began) / 1000;
  for (const seconds of Object.values(phases)) expect(seconds >= 0 && seconds <= whole).toBe(true);
  for (const time of [submittedAt, endedAt, job.submittedAt, job.startedAt])
    expect(Date.parse(time) >= began - 1000 && Date.parse(time) <= Date.now()).toBe(true);
  expect(phases.b).toBeGreaterThanOrEqual(1);
  expect((await app.json('doctor', 'lab')).find(({ check }) => check === 'clock')).toMatchObject({
    result: 'warning',
    message: expect.stringContaining('5 min behind'),
  });
});

test('a cluster is added to config.yaml without harm to its comments, and a bad one is not', async () => {
  const { app } = standInDashboard('pbs');
  const file = app.write('home/config.yaml', '# my clusters\nclusters:\n  local:\n    slots: 2 # a laptop\n');
  await app.address();
  await expect(app.api('/clusters/north/settings', { ssh: 'me@host:22' })).rejects.toThrow('a port goes in "port"');
  await app.api('/clusters/here/settings', { scheduler: 'pbs', setup: 'echo "a: b"', port: '' });
  expect(readFileSync(file, 'utf8')).toBe(
    `# my clusters\nclusters:\n  local:\n    slots: 2 # a laptop\n  here:\n    scheduler: pbs\n    setup: 'echo "a: b"'\n`,
  );
});
