// Logins that are hard or go wrong, against real sshd instances on loopback. Their logs count the tries.
import { spawn } from 'node:child_process';
import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { Host } from '../../server/hosts/host';
import { connectOverSsh } from '../../server/hosts/ssh';
import { closing, labDashboard } from '../support/fixtures';
import { lab } from '../support/machine.js';
import { runProgram } from '../support/programs';
import { askingSshd, newAccount, newKey, startSshd } from '../support/sshd';
import { until } from '../support/until';

const folder = mkdtempSync(join(tmpdir(), 'chunkwatch-keys-'));
const keyFile = (name) => join(folder, name);
const agentSocket = join(folder, 'agent');
let agent;
let account;

// The agent holds seven keys that no host takes, and then the lab's. sshd allows six tries.
beforeAll(async () => {
  account = newAccount();
  agent = spawn('ssh-agent', ['-D', '-a', agentSocket], { stdio: 'ignore' });
  await until(() => existsSync(agentSocket));
  const others = Array.from({ length: 7 }, (_, i) => newKey(keyFile(`other${i}`)));
  runProgram('ssh-add', ['-q', ...others, lab.key], { env: { ...process.env, SSH_AUTH_SOCK: agentSocket } });
  writeFileSync(keyFile('locked'), readFileSync(lab.key), { mode: 0o600 });
  runProgram('ssh-keygen', ['-q', '-p', '-a', '1', '-N', 'open sesame', '-f', keyFile('locked')]);
  writeFileSync(keyFile('public.pub'), readFileSync(`${lab.key}.pub`));
});

afterAll(() => {
  agent.kill();
  account.close();
  rmSync(folder, { recursive: true });
});

const count = (sshd, pattern) => sshd.log().match(pattern)?.length ?? 0;
const verbose = 'LogLevel VERBOSE';
const withAgent = `IdentityAgent ${agentSocket}`;
const noKeys = `IdentityFile ${keyFile('other0')}\nPubkeyAuthentication no`;

/** Answers each question in the same way, and keeps them. */
function user(answer) {
  const asked = [];
  return { asked, ask: async ({ text }) => (asked.push(text), answer()) };
}

const transports = ['ssh2', 'openssh'];

/** `settings` are lines of the user's SSH configuration. */
function hostAt(transport, sshd, settings, { name = lab.user, identityFile = null, whenOver = undefined } = {}) {
  const configFile = join(sshd.folder, 'ssh_config');
  writeFileSync(configFile, `${settings}\nIdentityAgent none\nUserKnownHostsFile ${sshd.knownHosts}\n`);
  const target = { destination: `${name}@127.0.0.1`, port: sshd.port, configFile, identityFile, transport };
  return closing(new Host((ask) => connectOverSsh(target, ask), ''), whenOver);
}
const failureOf = (work) => work.then(expect.unreachable, ({ code, message }) => `${code}: ${message}`);

describe.each(transports)('with %s', (transport) => {
  test.each([
    ['a locked key that a crowded agent holds', `IdentityFile ${keyFile('locked')}\nIdentitiesOnly yes`],
    ['a key that is named by its public half', `IdentityFile ${keyFile('public.pub')}\nIdentitiesOnly yes`],
    ["a named key, before the agent's others", `IdentityFile ${keyFile('locked')}`],
  ])('%s is the only one offered', async (_name, settings) => {
    const sshd = closing(await startSshd({ settings: [verbose] }));
    await hostAt(transport, sshd, `${withAgent}\n${settings}`).must('true');
    expect([count(sshd, /Accepted publickey/g), count(sshd, /Failed publickey/g)]).toEqual([1, 0]);
  });

  test('a key from the agent is followed by the code that the site also wants', async () => {
    const sshd = closing(await askingSshd(account, 'AuthenticationMethods publickey,keyboard-interactive'));
    const { asked, ask } = user(() => account.password);
    await hostAt(transport, sshd, `${withAgent}\nIdentityFile ${keyFile('locked')}`, { name: account.user }).logIn(ask);
    expect(asked).toEqual([expect.stringContaining('Password:')]);
  });

  test("the user's choice among the ways of logging in is kept to", async () => {
    const sshd = closing(await askingSshd(account, 'PasswordAuthentication yes', verbose));
    const settings = `${withAgent}\nPreferredAuthentications password,keyboard-interactive`;
    await hostAt(transport, sshd, settings, { name: account.user }).logIn(user(() => account.password).ask);
    await until(() => count(sshd, /Accepted/g));
    expect(sshd.log().match(/(?:Accepted|Failed) (?!none)\S+/g)).toEqual(['Accepted password']);
  });

  test.each([
    ['too many keys', `${withAgent}\nIdentityFile ${keyFile('other0')}`, /too many keys.*IdentitiesOnly/],
    ['a wrong key, with a quiet ssh', `IdentityFile ${keyFile('other0')}\nLogLevel QUIET`, /none of your keys/],
  ])('%s: it needs a login, and is not tried again', async (_name, settings, said) => {
    const sshd = closing(await startSshd({ settings: [verbose] }));
    const host = hostAt(transport, sshd, settings);
    expect(await failureOf(host.must('true'))).toMatch(new RegExp(`^needs-login: .*${said.source}`));
    host.allowRetry();
    expect(await failureOf(host.must('true'))).toMatch(/^needs-login/);
    expect(new Set(sshd.log().match(/(?<=Failed publickey .* port )\d+/g)).size).toBe(1);
  });

  test('a quiet jump host that refuses needs a login too', async () => {
    const sshd = closing(await startSshd());
    const jump = `Host gate\nHostName 127.0.0.1\nPort ${sshd.port}\nProxyJump none\nHost *\nProxyJump gate`;
    const host = hostAt(transport, sshd, `${jump}\nIdentityFile ${keyFile('other0')}\nLogLevel QUIET`);
    expect(await failureOf(host.must('true'))).toMatch(/^needs-login: .*none of your keys/);
  });

  test('a key file that does not exist is named', async () => {
    const sshd = closing(await startSshd());
    const typo = keyFile('id_ed2559');
    for (const host of [
      () => hostAt(transport, sshd, '', { identityFile: typo }),
      () => hostAt(transport, sshd, `IdentityFile ${typo}`),
    ])
      expect(await failureOf(host().must('true'))).toContain(`needs-login: The key file ${typo} does not exist.`);
  });

  test('a host that hangs up on an expired account is tried twice, since once may be the link', async () => {
    const expired = closing(newAccount());
    runProgram('/usr/sbin/usermod', ['-e', '1', expired.user]);
    const sshd = closing(await askingSshd(expired));
    const host = hostAt(transport, sshd, `IdentityFile ${lab.key}`, { name: expired.user });
    const failures = [];
    for (let i = 0; i < 3; i++) {
      host.allowRetry();
      failures.push(await failureOf(host.must('true')));
    }
    expect(failures.map((failure) => failure.split(':')[0])).toEqual(['cluster', 'needs-login', 'needs-login']);
    expect([failures[2], count(sshd, /Access denied/g)]).toEqual([expect.stringContaining('account has expired'), 2]);
  });
});

// These wait for sshd, so they do it side by side.
describe.concurrent.each(transports)('with %s', (transport) => {
  test('a wrong password is one failed login, on a host that has two ways of asking for it', async ({
    onTestFinished: whenOver,
  }) => {
    const sshd = closing(await askingSshd(account, 'PasswordAuthentication yes'), whenOver);
    const { asked, ask } = user(() => 'wrong');
    const failure = await failureOf(hostAt(transport, sshd, noKeys, { name: account.user, whenOver }).logIn(ask));
    expect([asked.length, count(sshd, /Authentication failure|Failed password/g)]).toEqual([1, 1]);
    expect(failure).toMatch(/^needs-login: .*refused the login.*password or code/);
  });

  test('an answer that comes too late is called so', async ({ onTestFinished: whenOver }) => {
    const sshd = closing(await askingSshd(account, 'LoginGraceTime 3'), whenOver);
    const hasHungUp = () => readFileSync(`/proc/${sshd.pid}/task/${sshd.pid}/children`, 'utf8') === '';
    const { ask } = user(() => until(hasHungUp).then(() => account.password));
    const host = hostAt(transport, sshd, noKeys, { name: account.user, whenOver });
    expect(await failureOf(host.logIn(ask))).toMatch(/^needs-login: .*waits only so long for an answer/);
    expect(await failureOf(host.must('true'))).toMatch(/waits only so long/);
  });
});

test('after a refusal, nothing that the server or an open page does by itself logs in again', async () => {
  const { app, site } = labDashboard('slurm');
  const allowed = join(site.folder, 'authorized_keys');
  writeFileSync(allowed, readFileSync(`${lab.key}.pub`));
  const sshd = closing(await startSshd({ settings: [`AuthorizedKeysFile ${allowed}`, verbose] }));
  const local = { poll: '300ms' };
  const cluster = site.cluster({ ...local, port: sshd.port, knownHosts: sshd.knownHosts });
  app.configure({ lab: cluster, local });
  const outputs = { big: { file: 'big.bin', keep: `${site.folder}/big.bin` } };
  // No job is needed, and one would only have to be waited for.
  site.fault('sbatch', 'echo "sbatch: error: Batch job submission failed: Invalid account" >&2; exit 1');
  const id = await app.submit({ name: 'hello', cluster: 'lab', command: 'true', outputs });
  await until(async () => (await app.api(`/runs/${id}/done`, { only: '1' })).reached === 1);
  const threePolls = () => {
    const times = new Set();
    return until(async () => times.add((await app.api('/clusters/local/poll', {})).polledAt).size > 3);
  };
  const refusals = () => count(sshd, /Failed publickey/g);

  writeFileSync(allowed, '');
  app.configure({ lab: { ...cluster, watch: [site.folder] }, local });
  await app.api('/clusters/reload', {});
  await until(
    () => app.api('/clusters'),
    (clusters) => clusters.some(({ connection }) => connection === 'needs-login'),
  );
  // As New run does at each keystroke, and a run's page whenever it is drawn.
  expect((await app.api('/plan', { file: join(app.folder, 'run.yaml') })).problem).toContain('none of your keys');
  await expect(app.api(`/runs/${id}/outputs/big/kept?offset=0&limit=1`)).rejects.toThrow('none of your keys');
  await threePolls();
  expect(refusals()).toBe(1);

  await expect(app.api('/clusters/lab/poll', {})).rejects.toThrow('none of your keys');
  await threePolls();
  expect(refusals()).toBe(2);

  writeFileSync(allowed, readFileSync(`${lab.key}.pub`));
  // A script's next command gets in once the key works.
  expect((await app.cli('submit', join(app.folder, 'run.yaml'))).code).toBe(0);
});
