import type { RunView } from '../model/views';
import { connect } from './client';
import { type JsonFlag, report } from './output';
import { describeRun } from './status';

export async function adopt({
  json,
  ...request
}: JsonFlag & { jobs: string; since?: string; cluster?: string }): Promise<void> {
  const client = await connect();
  const run = await client.post<RunView>('/adopt', request);
  const description = json ? '' : await describeRun(client, run);
  report({ json }, run, () => description);
}
