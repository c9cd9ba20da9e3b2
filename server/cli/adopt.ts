import { connect } from './client';
import { type JsonFlag, report, table } from './output';
import { describeRun } from './status';

export async function adopt(
  path: string | undefined,
  { json, ...flags }: JsonFlag & { jobs?: string; since?: string; cluster?: string },
): Promise<void> {
  const client = await connect();
  const place = { path, cwd: process.cwd(), cluster: flags.cluster };
  const found = path && !flags.jobs ? await client.call('POST /adoptable', { body: { ...place, path } }) : null;
  if (found && !found.isRun) {
    const rows = found.runs.map(({ source, folder, isForeign }) => [
      source,
      isForeign ? 'someone else' : 'you',
      folder,
    ]);
    return report(
      { json },
      found.runs,
      () =>
        `${table([['KIND', 'OWNER', 'FOLDER'], ...rows])}\n\nAdopt one with: chunkwatch adopt FOLDER --cluster ${found.cluster}`,
    );
  }
  const run = await client.call('POST /adopt', { body: { ...flags, ...place } });
  const description = json ? '' : await describeRun(client, run);
  report({ json }, run, () => description);
}
