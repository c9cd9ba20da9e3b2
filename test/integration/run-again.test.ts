// Jobs that were submitted by hand run again once, on the stand-ins. Each task writes its starts into a ledger.
import { existsSync, readFileSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { dashboard, standInDashboard, states } from '../support/fixtures';
import { until } from '../support/until';

const dialects = {
  'lsf-10': { head: '#BSUB -J "fit[1-5]"\n#BSUB -M 100', task: 'LSB_JOBINDEX', submit: 'bsub <job.sh' },
  pbs: { head: '#PBS -N fit\n#PBS -J 1-5\n#PBS -l mem=100mb', task: 'PBS_ARRAY_INDEX', submit: 'qsub job.sh' },
  torque: { head: '#PBS -N fit\n#PBS -t 1-5\n#PBS -l mem=100mb', task: 'PBS_ARRAYID', submit: 'qsub job.sh' },
};

/** An adopted array, of which these tasks have failed. They succeed at their second start. */
async function failedArray(flavour, failing) {
  const { app, site } = standInDashboard(flavour);
  const { head, task, submit } = dialects[flavour];
  const script = `#!/bin/bash\n${head}\ncd "\${PBS_O_WORKDIR:-.}"; echo $${task} >>ledger
case $${task} in ${failing.join('|')}) [ $(grep -cx $${task} ledger) -gt 1 ] ;; esac\n`;
  const path = join(site.folder, 'job.sh');
  writeFileSync(path, script);
  // Only a file that is clearly older than its job can stand for the script.
  if (flavour === 'pbs') await until(() => Date.now() - statSync(path).ctimeMs > 3000);
  site.shell(submit);
  const { id } = await app.json('adopt', '--jobs', 'fit');
  await app.until(id, ({ counts }) => counts.failed === failing.length && counts.done === 5 - failing.length);
  const ledger = () => site.lines(site, 'ledger').sort().join('');
  return { app, site, id, path, script, ledger };
}

test.each(['lsf-10', 'pbs'])('%s: the failed tasks run again with more memory, once agreed', async (flavour) => {
  const { app, site, id, path, script, ledger } = await failedArray(flavour, [1, 2, 5]);
  // LSF keeps no script.
  const supplied = flavour === 'pbs' ? [] : ['--script', path];
  const resume = (...flags) => app.cli('resume', id, '--memory', '200M', ...supplied, ...flags);
  const submissions = () => [...site.calls('bsub'), ...site.calls('qsub')];

  const shown = await resume();
  expect(shown).toMatchObject({ code: 1, stdout: expect.stringMatching(/^Nothing was resumed.*\nAdd --yes/) });
  expect(submissions()).toHaveLength(1);
  const sent = await resume('--yes');
  expect(sent).toMatchObject({ code: 0, stdout: expect.stringContaining('Resuming 3 chunks. Submitted') });
  const commands = (text) => text.match(/^cd .*/gm);
  expect(commands(sent.stderr)).toEqual(commands(shown.stdout));
  expect((await resume('--yes')).code).toBe(1);

  const { chunks } = await app.until(id, ({ state }) => state === 'done');
  expect(ledger()).toBe('11223455');
  const asked = chunks.map(({ attempts }) => attempts.map(({ memoryBytes }) => memoryBytes / 2 ** 20).join());
  expect(asked).toEqual(['100,200', '100,200', '100', '100', '100,200']);
  expect((await app.api('/jobs/page')).rows).toMatchObject([{ total: 5, counts: { done: 5 }, failures: [] }]);
  expect(readFileSync(path, 'utf8')).toBe(script);
});

test('no task runs twice or is dropped, whatever becomes of a click, a reply or the server', async () => {
  const { app, site, id, path, ledger } = await failedArray('torque', [1, 2, 3, 4, 5]);
  const file = (name) => join(site.folder, name);
  renameSync(file('bin/qsub'), file('bin/real'));
  const qsub = (text) => writeFileSync(file('bin/qsub'), `#!/bin/bash\ncd ${site.folder}\n${text}\n`, { mode: 0o755 });
  const agreedTo = async (only) => {
    const { steps } = await app.api(`/runs/${id}/again`, { only, script: path });
    return { only, script: path, agreed: steps.map(({ key }) => key) };
  };
  const send = (body) => app.api(`/runs/${id}/resume`, body);
  const isDone = (count) => app.until(id, ({ counts }) => counts.done === count);

  // What was agreed to is no longer what would be sent.
  qsub('real "$@"');
  const first = await agreedTo('1');
  expect(await send({ ...first, memory: '1G' })).toMatchObject({ reached: 0, note: expect.stringMatching(/changed/) });

  // Two clicks on the run's page, and one on the Jobs page.
  const [{ cluster, name, id: label }] = await app.api('/jobs');
  const onJobsPage = { jobs: [{ cluster, name, id: label }], script: path, agreed: first.agreed };
  const clicks = await Promise.all([send(first), app.api('/jobs/resume', onJobsPage), send(first)]);
  expect(clicks.map(({ reached }) => reached).sort()).toEqual([0, 0, 1]);
  await isDone(1);

  // A refusal leaves it to be sent again. Then the command submits, and does not say so.
  const second = await agreedTo('2');
  qsub('echo "qsub: Unknown queue" >&2; exit 170');
  expect(await send(second)).toMatchObject({ reached: 0, note: expect.stringContaining('Unknown queue') });
  qsub('real "$@" >/dev/null');
  expect(await send(second)).toMatchObject({ reached: 0, isUnsure: true });
  expect(await send(second)).toMatchObject({ reached: 0 });
  await isDone(2);

  // The server dies after the scheduler has the job, and then before.
  const pause = 'touch paused; until [ -e go ]; do sleep 0.1; done';
  for (const [task, text] of [
    [3, `real "$@"; ${pause}`],
    [4, `${pause}; real "$@"`],
  ]) {
    for (const gate of ['paused', 'go']) rmSync(file(gate), { force: true });
    qsub(text);
    const sending = send(await agreedTo(`${task}`)).catch(() => 'cut off');
    await until(() => existsSync(file('paused')));
    await app.killServer();
    expect(await sending).toBe('cut off');
    expect((await app.cli('resume', id, '--only', task, '--script', path, '--yes')).code).toBe(1);
    writeFileSync(file('go'), '');
    await isDone(task);
  }

  // A command that submits nothing and says nothing is not taken for a job.
  qsub('true');
  const unsure = await app.cli('resume', id, '--script', path, '--yes');
  expect(unsure).toMatchObject({ code: 1, stdout: expect.stringContaining('may have made a job') });
  expect([(await app.run(id)).counts, ledger()]).toMatchObject([{ done: 4, failed: 1 }, '112233445']);
});

test('in a run from a run file, a release starts what is held and leaves what failed', async () => {
  const app = dashboard();
  const command = `echo $CHUNK_INDEX >>${app.folder}/ledger; [ $CHUNK_INDEX = 2 ]`;
  const id = await app.submit({ name: 'trial', axes: { n: { count: 2 } }, command }, '--only', '1');
  await app.rested(id);
  expect(await app.json('release', id)).toEqual({ reached: 1, skipped: 1 });
  expect(states(await app.rested(id))).toEqual(['failed:exit', 'done']);
  const [idle, refused] = await Promise.all([app.cli('release', id), app.cli('resume', id, '--script', 'job.sh')]);
  expect(idle).toMatchObject({ code: 1, stdout: expect.stringMatching(/^Nothing was released/) });
  expect(refused).toMatchObject({ code: 2, stderr: expect.stringContaining('use --update') });
  expect(readFileSync(join(app.folder, 'ledger'), 'utf8')).toBe('1\n2\n');
});
