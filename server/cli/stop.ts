import { setTimeout as pause } from 'node:timers/promises';
import { UserError } from '../model/errors';
import { homeAt } from '../system/paths';
import { readAddress } from '../system/server-address';
import { runningServer } from './client';
import { type JsonFlag, report } from './output';

export async function stop(flags: JsonFlag): Promise<void> {
  const client = await runningServer();
  if (client) {
    const { pid } = client.address;
    await client.call('POST /stop');
    for (const deadline = Date.now() + 60_000; readAddress(homeAt())?.pid === pid; await pause(50)) {
      if (Date.now() > deadline)
        throw new UserError('internal', `The server has not stopped. It is safe to end it: kill -9 ${pid}`);
    }
  }
  report(flags, { stopped: client !== null }, () =>
    client ? 'Stopped. Jobs that were submitted go on.' : 'No server is running.',
  );
}
