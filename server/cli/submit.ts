import { resolve } from 'node:path';
import { plural } from '../model/units';
import type { RunView } from '../model/views';
import { connect } from './client';
import { type JsonFlag, report, tell } from './output';
import { wait } from './wait';

export async function submit(file: string, flags: JsonFlag & { cluster?: string; wait?: boolean }): Promise<void> {
  const client = await connect();
  const run = await client.post<RunView>('/runs', { file: resolve(file), cluster: flags.cluster });
  const started = `Started ${run.name} as run ${run.id}: ${plural(run.total, 'chunk')} on ${run.cluster}.`;
  if (!flags.wait)
    return report(
      flags,
      run,
      () => `${started}\nFollow it with "chunkwatch wait ${run.id}", or open "chunkwatch url".`,
    );
  tell(started);
  await wait(run.id, { json: flags.json });
}
