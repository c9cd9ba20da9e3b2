/** Node on a cluster, which only `mergeTo` needs. */
import { quotePath } from '../../model/text';
import type { Cluster } from './cluster';

const oldest = { major: 20, minor: 19 };

type NodeSearch = { path: string; version: string } | { problem: string };

export async function findNode({ config, host }: Pick<Cluster, 'config' | 'host'>): Promise<NodeSearch> {
  const typed = config.node ?? (config.ssh ? 'node' : process.execPath);
  const { code, stdout } = await host.run(
    `path=$(command -v ${quotePath(typed)}) && cd -- "\${path%/*}/" && echo "$PWD/\${path##*/}" && "./\${path##*/}" --version`,
  );
  const [path = '', version = ''] = stdout.toString().split('\n');
  const [major = 0, minor = 0] = /^v\d+\.\d+\./.test(version) ? version.slice(1).split('.').map(Number) : [];
  if (code === 0 && (major > oldest.major || (major === oldest.major && minor >= oldest.minor)))
    return { path, version };
  const what = major > 0 ? `${path} is ${version}` : path ? `${path} does not run as Node` : `there is no ${typed}`;
  return {
    problem: `"mergeTo" needs Node ${oldest.major}.${oldest.minor} or later on ${config.name}, and ${what}. Unpack one from nodejs.org there, and give its path in config.yaml. Example: clusters: {${config.name}: {node: ~/node/bin/node}}`,
  };
}
