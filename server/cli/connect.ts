import { isIP } from 'node:net';
import { badInput, UserError } from '../model/errors';
import { plural } from '../model/units';
import { connect as connectToServer } from './client';
import { type JsonFlag, report, tell } from './output';
import { openBrowser } from './serve';
import { freshAddress } from './url';

/** `me@login2.north.example.org` is `north`. */
function nameFor(destination: string): string {
  const host = destination.replace(/.*@/, '');
  if (isIP(host)) return host.replaceAll(':', '-').replace(/^-+/, '');
  const [first = host, second] = host.split('.');
  return /^(?:login|ssh|submit|head|front(?:end)?)[\d-]*$/i.test(first) ? (second ?? first) : first;
}

export async function connect(
  target: string,
  flags: JsonFlag & { name?: string; port?: number; open: boolean },
): Promise<void> {
  const client = await connectToServer();
  const clusters = await client.call('POST /clusters/reload');
  const known = clusters.find(({ name, ssh }) =>
    flags.name ? name === flags.name && ssh === target : name === target || ssh === target,
  );
  const name = known?.name ?? flags.name ?? nameFor(target);
  if (!known && clusters.some((cluster) => cluster.name === name)) {
    throw badInput(`Another cluster is named "${name}". Example: chunkwatch connect ${target} --name ${name}2`);
  }
  if (!known || flags.port) {
    await client.call('POST /clusters/{name}/settings', {
      params: { name },
      body: {
        ...(known ? {} : { ssh: target }),
        ...(flags.port ? { port: String(flags.port) } : {}),
      },
    });
  }
  const cluster = await client.call('POST /clusters/{name}/poll', { params: { name } }).catch((error: unknown) => {
    if (!known && error instanceof UserError)
      tell(`The cluster is saved as "${name}". Edit or remove it on the Clusters page, or in config.yaml.`);
    throw error;
  });
  const jobs = await client.call('GET /jobs', { query: { cluster: name } });
  const live = jobs.filter(({ state }) => !['done', 'failed', 'killed'].includes(state)).length;
  const page = `/jobs?cluster=${encodeURIComponent(name)}`;
  const url = await freshAddress(client, page);
  const scheduler = [cluster.scheduler, cluster.version].join(' ').trim();
  report(
    flags,
    { ...cluster, url },
    () =>
      `Connected to ${name} (${scheduler}): ${plural(live, 'job')} in the queue, ${jobs.length - live} ended. Open:\n${url}`,
  );
  if (flags.open && !flags.json) openBrowser(await freshAddress(client, page));
}
