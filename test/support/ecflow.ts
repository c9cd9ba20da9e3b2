import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { runProgram } from './programs';
import { freePort } from './sshd';
import { until } from './until';

/** A real ecFlow server. It starts halted, and so submits nothing. */
export async function startEcflow(folder, port?) {
  port ??= await freePort();
  const server = spawn('ecflow_server', [`--port=${port}`], { cwd: folder, stdio: 'ignore' });
  const exit = once(server, 'exit');
  const client = (...words) =>
    runProgram('ecflow_client', ['--host=127.0.0.1', `--port=${port}`, ...words], {
      encoding: 'latin1',
      stdio: 'pipe',
      maxBuffer: 2 ** 29,
    });
  const answers = async () => client('--ping');
  await until(() => answers().catch(() => false));
  return { pid: server.pid, client, close: () => (server.kill('SIGKILL'), exit) };
}
