/** What the user's own `ssh` would use for a host: it alone applies Include and Match correctly. */
import { execFile } from 'node:child_process';
import { homedir, userInfo } from 'node:os';
import { promisify } from 'node:util';
import type { SshTarget } from '../../model/cluster';
import { messageOf } from '../../model/errors';
import { oneLine } from '../../model/text';
import { expandHome } from '../../system/paths';
import { LoginError } from '../link';

export interface SshSettings {
  host: string;
  port: number;
  user: string;
  identityFiles: string[];
  agent: string | null;
  knownHostsFiles: string[];
  /** The name under which known_hosts lists this host. */
  knownAs: string;
}

export async function resolveSettings(target: SshTarget): Promise<SshSettings> {
  const flags = [
    ...(target.configFile ? ['-F', target.configFile] : []),
    ...(target.port ? ['-p', String(target.port)] : []),
  ];
  const { stdout } = await promisify(execFile)('ssh', ['-G', ...flags, '--', target.destination], {
    timeout: 15_000,
  }).catch((error: unknown) => {
    throw new LoginError(
      `Your SSH settings cannot be read. Is OpenSSH's client installed? ${oneLine(messageOf(error))}`,
    );
  });
  const all = (key: string) =>
    stdout.split('\n').flatMap((line) => (line.startsWith(`${key} `) ? [line.slice(key.length + 1)] : []));
  const one = (key: string) => all(key)[0] ?? '';
  const [host, port, user] = [one('hostname'), Number(one('port')), one('user')];
  const tokens: Record<string, string> = {
    '%': '%',
    d: homedir(),
    h: host,
    p: String(port),
    r: user,
    u: userInfo().username,
  };
  const expand = (path: string) =>
    expandHome(path).replace(/%(.)/g, (token, letter: string) => tokens[letter] ?? token);
  const agent = one('identityagent') || 'SSH_AUTH_SOCK';
  const agentVariable = /^(?:\$(\w+)|(SSH_AUTH_SOCK))$/.exec(agent);
  return {
    host,
    port,
    user,
    identityFiles: target.identityFile ? [target.identityFile] : all('identityfile').map(expand),
    agent: agentVariable ? (process.env[agentVariable[1] ?? agent] ?? null) : agent === 'none' ? null : expand(agent),
    knownHostsFiles: target.knownHosts
      ? [target.knownHosts]
      : `${one('userknownhostsfile')} ${one('globalknownhostsfile')}`.split(' ').map(expand),
    knownAs: one('hostkeyalias') || (port === 22 ? host : `[${host}]:${port}`),
  };
}
