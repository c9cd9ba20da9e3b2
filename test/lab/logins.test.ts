// SSH as centres run it, against real sshd instances on loopback.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { quote } from '../../server/model/text';
import { waitFor } from '../support/dashboard';
import { closing, labDashboard, states } from '../support/fixtures';
import { lab } from '../support/machine.js';
import { runProgram } from '../support/programs';
import { askingSshd, knownAt, newAccount, newKey, startRelay, startSshd } from '../support/sshd';
import { until } from '../support/until';

const hello = { name: 'hello', cluster: 'lab', command: 'echo hello' };
const at = ({ port, knownHosts }) => ({ port, knownHosts });
const clusterOf = async (app) => (await app.api('/clusters')).find(({ name }) => name === 'lab');
const runs = async (app) => expect((await app.rested(await app.submit(hello))).state).toBe('done');

/** Runs a command in a real terminal, and types each answer when its question shows. */
async function inTerminal(app, args, dialogue) {
  const terminal = spawn('script', ['-qefc', [...app.command, ...args].map(quote).join(' '), '/dev/null'], {
    env: app.env,
  });
  const exit = once(terminal, 'exit');
  let screen = '';
  terminal.stdout.on('data', (data) => (screen += data));
  for (const [question, answer] of dialogue) {
    await until(
      () => screen,
      (seen) => question.test(seen),
    );
    terminal.stdin.write(`${answer}\r`);
  }
  return { code: (await exit)[0], screen };
}

describe.each(['ssh2', 'openssh'])('with %s', (transport) => {
  test.each(['ProxyJump gate', 'ProxyCommand ssh -F CONFIG -W %h:%p gate'])('%s', async (proxy) => {
    const { app, site } = labDashboard('slurm');
    const gate = closing(await startSshd({ settings: ['LogLevel DEBUG1'] }));
    const known = app.write('known hosts', knownAt(gate.port) + knownAt(lab.port));
    const sshConfig = join(app.folder, 'ssh_config');
    const shared = `Host *\n HostName 127.0.0.1\n User ${lab.user}\n IdentityFile ${lab.key}\n UserKnownHostsFile "${known}"\n`;
    app.write(
      'ssh_config',
      `Host gate\n Port ${gate.port}\nHost inner\n Port ${lab.port}\n ${proxy.replace('CONFIG', sshConfig)}\n${shared}`,
    );
    const { workdir, poll } = site.cluster();
    app.configure({ lab: { ssh: 'inner', sshConfig, transport, workdir, poll } });
    await runs(app);
    expect([gate.log().includes(`target 127.0.0.1 port ${lab.port}`), (await clusterOf(app)).transport]).toEqual([
      true,
      transport,
    ]);
  });

  test('a new host key, a passphrase and a code are each asked once in the terminal, and never kept', async () => {
    const account = closing(newAccount());
    const { app, site } = labDashboard('slurm');
    const key = newKey(join(app.folder, 'key'), 'open sesame');
    writeFileSync(join(account.home, 'key.pub'), readFileSync(`${key}.pub`));
    const sshd = closing(
      await askingSshd(
        account,
        'MaxSessions 1',
        'AuthorizedKeysFile key.pub',
        'AuthenticationMethods publickey,keyboard-interactive',
      ),
    );
    const knownHosts = app.write('known_hosts', '');
    app.configure({
      lab: site.cluster({
        ssh: account.ssh,
        port: sshd.port,
        knownHosts,
        identityFile: key,
        transport,
        setup: ':',
        workdir: '~/runs',
      }),
    });
    expect(await app.cli('connect', 'lab')).toMatchObject({
      code: 4,
      stderr: expect.stringContaining('chunkwatch connect'),
    });

    const { code, screen } = await inTerminal(
      app,
      ['connect', 'lab'],
      [
        [/SHA256:.*yes\/no/s, 'yes'],
        [/assphrase/, 'open sesame'],
        [/Password:/, account.password],
      ],
    );
    expect([code, screen]).toEqual([0, expect.stringMatching(/Connected to lab \(Slurm.*\/jobs\?cluster=lab/s)]);
    await runs(app);
    expect(sshd.log().match(/Accepted keyboard-interactive/g)).toHaveLength(1);
    expect(sshd.log()).not.toMatch(/Failed|failure/);
    expect(runProgram('ssh-keygen', ['-F', `[127.0.0.1]:${sshd.port}`, '-f', knownHosts]).toString()).toContain(
      'ssh-ed25519',
    );
    const stored = readdirSync(app.home, { withFileTypes: true }).filter((entry) => entry.isFile());
    for (const text of [screen, ...stored.map(({ name }) => readFileSync(join(app.home, name), 'latin1'))]) {
      expect([text.includes(account.password), text.includes('open sesame')]).toEqual([false, false]);
    }
  });

  test('a wrong password is tried once, and a changed host key is never offered for approval', async () => {
    const account = closing(newAccount());
    const { app, site } = labDashboard('slurm');
    const sshd = closing(
      await startSshd({
        settings: [`AllowUsers ${account.user}`, 'PasswordAuthentication yes', 'PubkeyAuthentication no'],
      }),
    );
    const settings = { ssh: account.ssh, ...at(sshd), transport, setup: ':' };
    app.configure({ lab: site.cluster(settings) });
    expect(await inTerminal(app, ['doctor', 'lab'], [[/assword/, 'wrong']])).toMatchObject({
      code: 4,
      screen: expect.stringContaining('refused the login'),
    });
    expect(sshd.log().match(/Failed password/g)).toHaveLength(1);
    expect((await inTerminal(app, ['doctor', 'lab'], [[/assword/, account.password]])).screen).toMatch(
      /ok +login.*ok +scheduler.*ok +accounting.*work folder.*ok +clock/s,
    );

    const other = readFileSync(`${newKey(join(app.folder, 'other'))}.pub`);
    app.configure({
      lab: site.cluster({ ...settings, knownHosts: app.write('changed', `[127.0.0.1]:${sshd.port} ${other}`) }),
    });
    expect(await inTerminal(app, ['connect', 'lab'], [])).toMatchObject({
      code: 4,
      screen: expect.stringMatching(/has changed.*ssh-keygen -R/),
    });
  });
});

test('a site that takes only certificates; once ours has expired, it stops trying', async () => {
  const { app, site } = labDashboard('slurm');
  const [authority, key] = ['authority', 'key'].map((name) => newKey(join(app.folder, name)));
  const sign = (validity) =>
    runProgram('ssh-keygen', ['-q', '-s', authority, '-I', 'me', '-n', lab.user, '-V', validity, `${key}.pub`]);
  const sshd = closing(
    await startSshd({ settings: ['AuthorizedKeysFile none', `TrustedUserCAKeys ${authority}.pub`] }),
  );
  const relay = closing(await startRelay(sshd.port));
  const knownHosts = app.write('known_hosts', knownAt(relay.port));
  app.configure({ lab: site.cluster({ port: relay.port, knownHosts, identityFile: key }), other: site.cluster() });
  sign('-5m:+1h');
  const id = await app.submit({ ...hello, command: waitFor('go') });
  const run = await app.until(id, ({ counts }) => counts.running === 1);
  expect((await clusterOf(app)).transport).toBe('openssh');

  sign('-2h:-1h');
  relay.cut();
  await until(
    () => clusterOf(app),
    ({ connection }) => connection === 'needs-login',
  );
  await app.polls(8, 'other');
  expect([sshd.log().match(/Certificate invalid: expired/g).length, states(await app.run(id))]).toEqual([
    1,
    ['running'],
  ]);

  sign('-5m:+1h');
  site.open(run, 'go');
  await app.json('connect', 'lab');
  expect((await app.rested(id)).state).toBe('done');
});

test("the user's own ControlMaster is used as it is", async () => {
  const { app, site } = labDashboard('slurm');
  const sshd = closing(await startSshd());
  const socket = join(app.folder, 'master');
  const sshConfig = app.write(
    'ssh_config',
    `Host north\n HostName 127.0.0.1\n Port ${sshd.port}\n User ${lab.user}\n ControlPath ${socket}\n UserKnownHostsFile ${sshd.knownHosts}\n`,
  );
  const master = spawn('ssh', ['-F', sshConfig, '-i', lab.key, '-M', '-N', 'north'], { stdio: 'ignore' });
  closing({ close: () => master.kill() });
  await until(() => existsSync(socket));
  app.configure({ lab: { ssh: 'north', sshConfig, workdir: site.cluster().workdir, poll: '1s' } });
  await runs(app);
  expect(sshd.log().match(/Accepted publickey/g)).toHaveLength(1);
});

test('a tcsh login shell, an odd work folder, and a scheduler that only the login profile knows', async () => {
  const account = closing(newAccount('/usr/bin/tcsh'));
  const { app, site } = labDashboard('slurm');
  writeFileSync(join(account.home, '.bash_profile'), `export SLURM_CONF=${lab.folder}/slurm/slurm.conf\n`);
  const sshd = closing(await startSshd({ settings: [`AllowUsers ${account.user}`], env: ['SLURM_CONF=/dev/null'] }));
  app.configure({ lab: site.cluster({ ssh: account.ssh, ...at(sshd), setup: ':', workdir: '~/a b!c' }) });
  expect(await app.rested(await app.submit(hello))).toMatchObject({
    state: 'done',
    folder: expect.stringContaining('/a b!c/'),
  });
});

test('connect adds a cluster by itself, and one that hangs delays no other', async () => {
  const { app, site } = labDashboard('slurm');
  app.configure({ stuck: site.cluster() });
  site.fault('squeue', 'until [ ! -e "$0.fault" ]; do sleep 0.2; done');
  // The user's own settings, which ssh would find in their home.
  const config = app.write('ssh_config', `IdentityFile ${lab.key}\nUserKnownHostsFile ${lab.knownHosts}\n`);
  app.write('bin/ssh', `#!/bin/sh\nexec /usr/bin/ssh -F ${config} "$@"\n`, 0o755);
  app.env.PATH = `${app.folder}/bin:${app.env.PATH}`;
  expect(await app.json('connect', `${lab.user}@127.0.0.1`, '--port', lab.port, '--name', 'north')).toMatchObject({
    name: 'north',
    scheduler: 'Slurm',
    connection: 'connected',
  });
  expect((await app.api('/clusters')).find(({ name }) => name === 'stuck').polledAt).toBeNull();
  site.fault('squeue', null);
});
