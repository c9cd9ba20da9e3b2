/** Fills the development home with real runs in every state, through the API. */
import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { setTimeout as pause } from 'node:timers/promises';
import type { Client } from '../server/cli/client';
import { tell } from '../server/cli/output';
import type { RunView } from '../server/model/api/views';
import { type Home, packageFile } from '../server/system/paths';

/** Starts dev/examples/NAME.yaml, unless a start that was cut short has done so. */
async function submit(client: Client, name: string, only?: string): Promise<RunView> {
  const runs = await client.call('GET /runs');
  const file = packageFile('dev', 'examples', `${name}.yaml`);
  return runs.find((run) => run.name === name) ?? client.call('POST /runs', { body: { file, only } });
}

/** `mergeTo` takes only a whole path, and the example must write nothing outside the development home. */
async function submitSteps(client: Client, home: Home): Promise<void> {
  if ((await client.call('GET /runs')).some((run) => run.name === 'steps')) return;
  const folder = packageFile('dev', 'examples');
  const text = readFileSync(join(folder, 'steps.yaml'), 'utf8').replace(/\/DEV_HOME\S+/, (path) =>
    JSON.stringify(join(home.root, basename(path))),
  );
  await client.call('POST /runs', { body: { text, folder } });
}

async function adoptRegistry(client: Client, home: Home): Promise<void> {
  const archive = packageFile('test', 'fixtures', 'batchtools', 'slurm-complete', 'registry.tar.gz');
  const folder = join(home.root, 'batchtools');
  mkdirSync(folder, { recursive: true });
  execFileSync('tar', ['-xzf', archive, '--no-same-owner', '-C', folder]);
  await client.call('POST /adopt', { body: { path: join(folder, 'registry'), cluster: 'local' } });
}

/** Waits until the slow chunks are in their command: a login profile that is killed may leave a lock, as pyenv's does. */
async function killMidway(client: Client, { id }: RunView): Promise<void> {
  const hasBegun = (index: number) =>
    client.call('GET /runs/{id}/chunks/{index}/log', { params: { id, index } }).then(
      ({ text }) => text.includes('Seed'),
      () => false,
    );
  for (const deadline = Date.now() + 45_000; Date.now() < deadline; await pause(250)) {
    const begun = await Promise.all([5, 6, 7, 8].map(hasBegun));
    if (begun.every(Boolean)) break;
  }
  await client.call('POST /runs/{id}/kill', { params: { id } });
}

export async function addExamples(client: Client, home: Home): Promise<void> {
  const marker = join(home.root, 'has-examples');
  if (existsSync(marker)) return;
  tell('Starting the example runs.');

  // The examples only sleep, so they need not wait for real cores.
  await client.call('POST /clusters/{name}/settings', { params: { name: 'local' }, body: { slots: '16' } });
  await adoptRegistry(client, home);
  const killed = await submit(client, 'killed');
  await submit(client, 'done');
  const collected = await submit(client, 'collected');
  await client.call('POST /runs/{id}/collect', { params: { id: collected.id } });
  await submit(client, 'failed');
  await submit(client, 'held', '1-3');
  await submitSteps(client, home);
  await submit(client, 'sweep');
  await submit(client, 'running');
  await killMidway(client, killed);

  writeFileSync(marker, '');
}
