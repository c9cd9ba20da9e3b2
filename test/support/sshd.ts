import { spawn } from 'node:child_process';
import { randomBytes, randomInt } from 'node:crypto';
import { once } from 'node:events';
import { chmodSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { connect, createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { lab } from './machine.js';
import { runProgram } from './programs';
import { until } from './until';

/** Below those that the system hands out by itself, so that it stays free until it is used, and between two uses. */
export async function freePort() {
  const port = randomInt(20_000, 32_000);
  const server = createServer();
  const isFree = await once(server.listen(port, '127.0.0.1'), 'listening').then(
    () => once(server.close(), 'close'),
    () => false,
  );
  return isFree ? port : freePort();
}

const accepts = (port) => {
  const socket = connect(port, '127.0.0.1');
  return once(socket, 'connect')
    .then(
      () => true,
      () => false,
    )
    .finally(() => socket.destroy());
};

/**
 * A further real sshd on loopback, set up like the lab's but for `settings`. `env` adds to its sessions'
 * variables, and `within` is a command that starts it.
 */
export async function startSshd({ settings = [], env = [], port = 0, within = [] } = {}) {
  const folder = mkdtempSync(join(tmpdir(), 'chunkwatch-sshd-'));
  chmodSync(folder, 0o755);
  port ||= await freePort();
  // For sshd, the first value of a setting wins.
  const labSettings = readFileSync(join(lab.folder, 'ssh/sshd_config'), 'utf8')
    .replace(/^ListenAddress .*/m, `ListenAddress 127.0.0.1:${port}`)
    .replace(/^SetEnv /m, `SetEnv ${env.join(' ')} `);
  writeFileSync(join(folder, 'sshd_config'), [...settings, labSettings].join('\n'));
  const knownHosts = join(folder, 'known_hosts');
  writeFileSync(knownHosts, knownAt(port));

  const [program, ...args] = [...within, '/usr/sbin/sshd', '-D', '-e', '-f', join(folder, 'sshd_config')];
  const sshd = spawn(program, args, {
    stdio: ['ignore', 'ignore', 'pipe'],
  });
  let log = '';
  sshd.stderr.on('data', (data) => (log += data));
  await until(() => accepts(port));
  return {
    port,
    knownHosts,
    folder,
    pid: sshd.pid,
    log: () => log,
    async close() {
      sshd.kill();
      await once(sshd, 'exit');
      rmSync(folder, { recursive: true });
    },
  };
}

export function newKey(path, passphrase = '') {
  runProgram('ssh-keygen', ['-q', '-t', 'ed25519', '-N', passphrase, '-f', path]);
  return path;
}

/** A further user of the lab's machine, with a password. The lab's key logs in as any user that an sshd allows. */
export function newAccount(shell = '/bin/bash') {
  const [user, password] = [`cw${randomBytes(4).toString('hex')}`, `pa$$ "${randomBytes(9).toString('hex')}`];
  runProgram('/usr/sbin/useradd', ['-m', '-s', shell, user]);
  runProgram('/usr/sbin/chpasswd', [], { input: `${user}:${password}` });
  return {
    ...{ user, password, ssh: `${user}@127.0.0.1`, home: `/home/${user}` },
    close: () => runProgram('/usr/sbin/userdel', ['-rf', user], { stdio: 'ignore' }),
  };
}

/** An sshd that asks that user for the password through keyboard-interactive, as sites ask for a one-time code. */
export const askingSshd = ({ user }, ...settings) =>
  startSshd({ settings: [`AllowUsers ${user}`, 'UsePAM yes', 'KbdInteractiveAuthentication yes', ...settings] });

/** Passes connections on to a port, until it is frozen: those that are open then stay open, and say nothing more. */
export async function startRelay(target) {
  const peers = new Map();
  const server = createServer((near) => {
    const far = connect(target, '127.0.0.1');
    for (const [from, to] of [
      [near, far],
      [far, near],
    ]) {
      peers.set(from, to);
      from
        .setNoDelay()
        .on('error', () => {})
        .pipe(to);
    }
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  return {
    port: server.address().port,
    /** In both directions, so far. */
    bytes: () => [...peers.keys()].reduce((sum, { bytesRead }) => sum + bytesRead, 0),
    /** Gives the function that thaws them. */
    freeze() {
      const frozen = [...peers].filter(([from]) => !from.destroyed);
      for (const [from] of frozen) from.unpipe().pause();
      return () => frozen.forEach(([from, to]) => from.pipe(to));
    },
    cut: () => peers.forEach((socket) => socket.destroy()),
    close() {
      this.cut();
      server.close();
    },
  };
}

/** The lab's host key, as known under another port. */
export const knownAt = (port) => readFileSync(lab.knownHosts, 'utf8').replace(`:${lab.port} `, `:${port} `);
