// What this machine offers to the tests.
import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';

/** `preferred` are the names of further programs, which come first. */
export function chromiumPath(...preferred) {
  const names = [...preferred, 'chromium', 'chromium-browser', 'google-chrome', 'google-chrome-stable'];
  const onPath = process.env.PATH.split(delimiter).flatMap((folder) => names.map((name) => join(folder, name)));
  const onMac = '/Applications/Google Chrome.app/Contents/MacOS/Google Chrome';
  return process.env.CHROMIUM ?? [...onPath, onMac].find(existsSync) ?? null;
}

/** Chromium without its windows takes a quarter less time. The benchmarks need the whole one, for its tabs. */
export const headlessPath = () => chromiumPath('chromium-headless-shell');

export const pydataPath = join(process.env.PYDATA_DIR ?? '/var/tmp/chunkwatch-python', 'bin/python');

/** The folder of the `node` and `npm` that test/support/node-lts.sh installs. */
export const ltsFolder = join(process.env.NODE_LTS_DIR ?? '/var/tmp/chunkwatch-node', 'bin');

const labFolder = process.env.LAB_DIR ?? '/var/tmp/chunkwatch-lab';

/** How to reach the lab of test/lab/lab.sh. */
export const lab = {
  folder: labFolder,
  user: 'hpcuser',
  port: Number(process.env.LAB_SSH_PORT ?? 2222),
  key: join(labFolder, 'ssh/id_ed25519'),
  knownHosts: join(labFolder, 'ssh/known_hosts'),
};

export function labIsUp() {
  const options = ['BatchMode=yes', 'IdentitiesOnly=yes', 'ConnectTimeout=10', `UserKnownHostsFile=${lab.knownHosts}`];
  const flags = ['-F', 'none', '-p', String(lab.port), '-i', lab.key, ...options.flatMap((option) => ['-o', option])];
  const words = [...flags, `${lab.user}@127.0.0.1`, 'squeue && qstat'];
  return existsSync(lab.key) && spawnSync('ssh', words, { timeout: 120_000 }).status === 0;
}
