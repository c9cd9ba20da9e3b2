import { setTimeout as pause } from 'node:timers/promises';
import { connect, getPatiently } from './client';
import { exitCodes, type JsonFlag, progressLine, report } from './output';
import { progressPrinter } from './progress';
import { describeRun } from './status';

export async function wait(name: string, flags: JsonFlag & { timeout?: number }): Promise<void> {
  const deadline = Date.now() + 1000 * (flags.timeout ?? Infinity);
  const link = { client: await connect() };
  const progress = progressPrinter();
  let run = await link.client.call('GET /runs/{id}', { params: { id: name } });
  while (run.state === 'running' && Date.now() < deadline) {
    progress.show(progressLine(run), run.stale ?? run.notice);
    await pause(Math.min(300, deadline - Date.now()));
    run = await getPatiently(link, 'GET /runs/{id}', { params: { id: run.id } });
  }
  progress.clear();
  const description = flags.json ? '' : await describeRun(link.client, run);
  report(flags, run, () => description);
  if (run.state !== 'done') process.exitCode = run.state === 'running' ? exitCodes.notFinished : exitCodes.failed;
}
