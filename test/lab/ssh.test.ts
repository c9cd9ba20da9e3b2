import { spawn } from 'node:child_process';
import { createHash } from 'node:crypto';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { waitFor } from '../support/dashboard';
import { closing, labDashboard, states } from '../support/fixtures';
import { onLab } from '../support/lab';
import { lab } from '../support/machine.js';
import { runProgram } from '../support/programs';
import { newKey, startSshd } from '../support/sshd';
import { until } from '../support/until';

const hello = { name: 'hello', cluster: 'lab', command: 'echo hello' };
const trySubmit = (app) => app.cli('submit', app.write('run.yaml', JSON.stringify(hello)));

test('a banner and an rc file that prints without a newline spoil no answer and no transfer', async () => {
  const { app, site } = labDashboard('slurm');
  onLab(
    `cd ${site.folder}; for rc in .bashrc .bash_profile; do echo 'printf "Quota 12345"; printf "over" >&2' >$rc; done`,
  );
  const banner = app.write('banner', 'Authorised users only\n77\n');
  const sshd = closing(await startSshd({ settings: [`Banner ${banner}`], env: [`HOME=${site.folder}`] }));
  const flags = ['-F', 'none', '-i', lab.key, '-p', `${sshd.port}`, '-o', `UserKnownHostsFile=${sshd.knownHosts}`];
  expect(runProgram('ssh', [...flags, `${lab.user}@127.0.0.1`, 'echo'], { stdio: 'pipe' }).toString()).toBe(
    'Quota 12345\n',
  );
  app.configure({
    lab: site.cluster({ port: sshd.port, knownHosts: sshd.knownHosts, scheduler: 'auto', workdir: "~/a b!c'd" }),
  });

  // Past the size of one piece, in both directions.
  const big = Buffer.concat(Array.from({ length: 300_000 }, (_, i) => createHash('sha256').update(`${i}`).digest()));
  app.write('big.bin', big);
  const outputs = { big: { file: 'big.bin' }, small: { file: 'small.bin' } };
  const command = 'cp big.bin "$CHUNK_OUT"; head -c 1000 big.bin >"$CHUNK_OUT/small.bin"';
  const run = await app.rested(await app.submit({ ...hello, upload: ['big.bin'], command, outputs }));
  expect(states(run)).toEqual(['done']);
  expect(run.folder).toBe(`${site.folder}/a b!c'd/${run.id}`);
  expect(readFileSync(join(run.collection.folder, 'big/1.bin')).equals(big)).toBe(true);
  expect(readFileSync(join(run.collection.folder, 'small/1.bin'))).toEqual(big.subarray(0, 1000));
});

test('an alias, an Include, a hashed host entry and the agent are honoured', async () => {
  const { app, site } = labDashboard('sge');
  const socket = join(app.folder, 'agent');
  const agent = spawn('ssh-agent', ['-D', '-a', socket], { stdio: 'ignore' });
  closing({ close: () => agent.kill() });
  await until(() => existsSync(socket));
  app.env.SSH_AUTH_SOCK = socket;
  runProgram('ssh-add', ['-q', lab.key], { env: app.env });
  const hashed = app.write('known_hosts', readFileSync(lab.knownHosts));
  runProgram('ssh-keygen', ['-q', '-H', '-f', hashed], { stdio: 'ignore' });
  const hosts = app.write(
    'hosts',
    `Host north\n HostName 127.0.0.1\n Port ${lab.port}\n User ${lab.user}\n UserKnownHostsFile ${hashed}\n`,
  );
  const { workdir, poll } = site.cluster();
  app.configure({
    lab: { ssh: 'north', sshConfig: app.write('ssh_config', `Include ${hosts}\n`), scheduler: 'sge', workdir, poll },
  });
  expect((await app.rested(await app.submit(hello))).state).toBe('done');
});

test('a host key that is unknown, changed or revoked is refused, and so is a wrong key of ours', async () => {
  const { app, site } = labDashboard('slurm');
  const other = newKey(join(app.folder, 'other'));
  const real = readFileSync(lab.knownHosts, 'utf8');
  const cases = [
    [{ knownHosts: app.write('empty', '') }, /SHA256:/],
    [{ knownHosts: app.write('changed', `[127.0.0.1]:${lab.port} ${readFileSync(`${other}.pub`)}`) }, /has changed/],
    [{ knownHosts: app.write('revoked', `@revoked ${real}${real}`) }, /revoked/],
    [{ identityFile: other }, /accepted none of your keys/],
  ];
  for (const [settings, said] of cases) {
    app.configure({ lab: site.cluster(settings) });
    expect(await trySubmit(app)).toMatchObject({ code: 4, stderr: expect.stringMatching(said) });
  }
  expect(await app.api('/runs')).toEqual([]);
});

test('a cut link makes the run stale, and it catches up on reconnecting', async () => {
  const { app, site } = labDashboard('slurm');
  const sshd = await startSshd();
  app.configure({
    lab: site.cluster({ port: sshd.port, knownHosts: app.write('known_hosts', readFileSync(sshd.knownHosts)) }),
  });
  const id = await app.submit({ ...hello, command: waitFor('go') });
  const run = await app.until(id, ({ counts }) => counts.running === 1);
  const sessions = readFileSync(`/proc/${sshd.pid}/task/${sshd.pid}/children`, 'utf8').trim().split(' ');
  const workers = sessions.flatMap((pid) =>
    readFileSync(`/proc/${pid}/task/${pid}/children`, 'utf8').trim().split(' '),
  );
  await sshd.close();
  for (const pid of workers) process.kill(Number(pid), 'SIGKILL');
  await app.until(id, ({ stale }) => stale?.includes('cannot be reached'));
  site.open(run, 'go');
  await until(() => site.liveJobs(id).length === 0);
  expect(states(await app.run(id))).toEqual(['running']);

  closing(await startSshd({ port: sshd.port }));
  expect(await app.rested(id)).toMatchObject({ state: 'done', stale: null });
});

test('a missing scheduler is named, with the line to add', async () => {
  const { app, site } = labDashboard('slurm');
  app.configure({ lab: site.cluster({ setup: 'PATH=/nowhere' }) });
  expect(await trySubmit(app)).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/scontrol was not found.*setup: module load/),
  });
});
