import { once } from 'node:events';
import { readdirSync } from 'node:fs';
import { text } from 'node:stream/consumers';
import { describe, test } from 'vitest';
import { Dashboard } from '../support/dashboard';
import { onLab, Site } from '../support/lab';
import { startSshd } from '../support/sshd';
import { until } from '../support/until';

const submitCommand = { slurm: 'sbatch', sge: 'qsub' };
const hold = { slurm: '--hold', sge: '-h' };
const route = '/clusters/lab/doctor/job';

function setUp(scheduler, onTestFinished) {
  const site = new Site(scheduler);
  const app = new Dashboard({ lab: site.cluster() });
  onTestFinished(async () => {
    await app.close();
    site.close();
  });
  return { site, app };
}

async function findings(app) {
  const { stdout, code } = await app.cli('doctor', 'lab', '--job', '--json');
  const check = JSON.parse(stdout);
  return { code, job: check.job, found: Object.fromEntries(check.findings.map((one) => [one.check, one])) };
}

const liveIds = { slurm: 'squeue --me -h -o %F', sge: `qstat | awk '{ print $1 }'` };

const isQueued = (site, job) => site.liveJobs('doctor').includes(job);

describe.concurrent.each(['slurm', 'sge'])("the doctor's job on %s", (scheduler) => {
  test('reports on a sound node, and leaves nothing behind', async ({ expect, onTestFinished }) => {
    const { site, app } = setUp(scheduler, onTestFinished);
    // Each job that the scheduler really takes is noted, whoever sent it.
    site.fault(submitCommand[scheduler], `real "$@" | tee -a "$here/taken"; exit "\${PIPESTATUS[0]}"`);
    app.configure({ lab: site.cluster({ resources: { memory: '700M' }, fileLatency: '2m' }) });
    const { code, job, found } = await findings(app);
    expect(Object.values(found).map(({ check, result }) => `${check} ${result}`)).toEqual(
      ['work folder', 'profile', 'file latency', 'clock', 'memory limit', 'memory accounting', 'submitting'].map(
        (check) => `${check} ok`,
      ),
    );
    expect(found['memory limit'].message).toMatch(/asked for 700 MB.* limits it to 700 MB/);
    expect(found['file latency'].setting).toBe('fileLatency: 1m');
    expect(code).toBe(0);
    expect(site.calls(submitCommand[scheduler])).toHaveLength(2);
    const [own, trial] = site.lines(site, 'bin/taken').map((line) => /^\d+/.exec(line)[0]);
    expect([own, trial]).toEqual([job.replace('[1]', ''), expect.any(String)]);
    expect(onLab(liveIds[scheduler]).split('\n')).not.toContain(trial);
    expect(readdirSync(`${site.folder}/runs`)).toEqual([]);
    expect(await app.api('/runs')).toEqual([]);
  });

  test('finds a work folder that only the login node has', async ({ expect, onTestFinished }) => {
    const { site, app } = setUp(scheduler, onTestFinished);
    const workdir = onLab(`mktemp -d ${site.folder}/login-XXX`).trim();
    const within = ['unshare', '-m', 'sh', '-c', `mount -t tmpfs none ${workdir} && exec "$@"`, '-'];
    const sshd = await startSshd({ within });
    onTestFinished(() => sshd.close());
    app.configure({ lab: site.cluster({ workdir, port: sshd.port, knownHosts: sshd.knownHosts, fileLatency: '1s' }) });
    const { code, job, found } = await findings(app);
    expect(found).toEqual({
      'work folder': expect.objectContaining({
        result: 'failed',
        message: expect.stringContaining(`The node does not see ${workdir}`),
        setting: expect.stringMatching(/^workdir: /),
      }),
    });
    expect(code).toBe(1);
    expect(isQueued(site, job)).toBe(false);
    expect(readdirSync(`/proc/${sshd.pid}/root${workdir}`)).toEqual([]);
  });

  test('outlasts the server as no run, and is cancelled by Ctrl-C', async ({ expect, onTestFinished }) => {
    const { site, app } = setUp(scheduler, onTestFinished);
    app.configure({ lab: site.cluster({ resources: { extra: [hold[scheduler]] } }) });
    await app.address();
    await app.api(route, {});
    const { job } = await until(
      () => app.api(route),
      (check) => check.job,
    );
    await app.killServer();

    const command = app.spawn('doctor', 'lab', '--job');
    await once(command.stderr, 'data');
    expect(await app.api(route)).toMatchObject({ state: 'waiting', job });
    expect(isQueued(site, job)).toBe(true);
    expect(await app.api('/runs')).toEqual([]);
    await expect(app.api('/adopt', { path: `${site.folder}/runs`, cluster: 'lab' })).rejects.toThrow('is no run');
    await expect(app.api('/clusters/lab/remove', {})).rejects.toThrow('cancel it first');

    command.kill('SIGINT');
    const [stdout, [code]] = await Promise.all([text(command.stdout), once(command, 'exit')]);
    expect([stdout, code]).toEqual([`Job ${job} was cancelled.\n`, 1]);
    expect(isQueued(site, job)).toBe(false);
    expect(readdirSync(`${site.folder}/runs`)).toEqual([]);
  });
});

describe.concurrent("the doctor's job", () => {
  test("goes through the cluster's template, and finds what stops the command", async ({ expect, onTestFinished }) => {
    const { site, app } = setUp('slurm', onTestFinished);
    onLab(`echo 'echo no licence for you; exit 3' >${site.folder}/.bash_profile`);
    app.configure({ lab: site.cluster({ template: app.write('site.liquid', `export HOME=${site.folder}`) }) });
    const { code, found } = await findings(app);
    expect(found).toEqual({
      'work folder': expect.objectContaining({ result: 'ok' }),
      profile: expect.objectContaining({ result: 'failed', message: expect.stringContaining('no licence for you') }),
    });
    expect(code).toBe(1);
  });

  test('passes on a refusal, and is not sent again', async ({ expect, onTestFinished }) => {
    const { site, app } = setUp('slurm', onTestFinished);
    app.configure({ lab: site.cluster({ resources: { queue: 'nowhere' } }) });
    const { stdout, code } = await app.cli('doctor', 'lab', '--job');
    expect(stdout).toMatch(
      /failed +job +The scheduler refused.*nvalid partition.*\n +In config.yaml: resources: \{queue/,
    );
    expect(code).toBe(1);
    expect(site.calls('sbatch')).toHaveLength(1);
    expect(readdirSync(`${site.folder}/runs`)).toEqual([]);
  });
});
