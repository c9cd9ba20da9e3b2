import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { connect, createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { lab } from './machine.js';
import { until } from './until';

export async function freePort() {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address();
  await once(server.close(), 'close');
  return port;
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

/** A further real sshd on loopback, set up like the lab's but for `settings`. `env` adds to its sessions' variables. */
export async function startSshd({ settings = [], env = [], port = 0 } = {}) {
  const folder = mkdtempSync(join(tmpdir(), 'chunkwatch-sshd-'));
  chmodSync(folder, 0o755);
  port ||= await freePort();
  // For sshd, the first value of a setting wins.
  const labSettings = readFileSync(join(lab.folder, 'ssh/sshd_config'), 'utf8')
    .replace(/^ListenAddress .*/m, `ListenAddress 127.0.0.1:${port}`)
    .replace(/^SetEnv /m, `SetEnv ${env.join(' ')} `);
  writeFileSync(join(folder, 'sshd_config'), [...settings, labSettings].join('\n'));
  const knownHosts = join(folder, 'known_hosts');
  writeFileSync(knownHosts, readFileSync(lab.knownHosts, 'utf8').replace(`:${lab.port} `, `:${port} `));

  const sshd = spawn('/usr/sbin/sshd', ['-D', '-e', '-f', join(folder, 'sshd_config')], {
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
