import { setTimeout as pause } from 'node:timers/promises';
import { printable } from '../model/text';
import type { RunView } from '../model/views';
import { connect, getPatiently, runPath } from './client';
import { exitCodes, type JsonFlag, progressLine, report, tell } from './output';
import { describeRun } from './status';

/** One line that is rewritten in a terminal; in a file, a new line now and then. */
function progressPrinter() {
  const { isTTY, columns } = process.stderr;
  let last = { line: '', at: 0, trouble: null as string | null };
  const clear = () => isTTY && process.stderr.write('\r\x1b[K');
  const show = (run: RunView) => {
    const [line, trouble] = [progressLine(run), run.stale ?? run.notice];
    clear();
    if (trouble && trouble !== last.trouble) tell(trouble);
    last.trouble = trouble;
    if (isTTY) process.stderr.write(printable(line).slice(0, (columns || 80) - 1));
    else if (line !== last.line && Date.now() - last.at > 10_000) {
      tell(line);
      last = { line, at: Date.now(), trouble };
    }
  };
  return { show, clear };
}

export async function wait(name: string, flags: JsonFlag & { timeout?: number }): Promise<void> {
  const deadline = Date.now() + 1000 * (flags.timeout ?? Infinity);
  const link = { client: await connect() };
  const progress = progressPrinter();
  let run = await link.client.get<RunView>(runPath(name));
  while (run.state === 'running' && Date.now() < deadline) {
    progress.show(run);
    await pause(Math.min(300, deadline - Date.now()));
    run = await getPatiently<RunView>(link, runPath(run.id));
  }
  progress.clear();
  const description = flags.json ? '' : await describeRun(link.client, run);
  report(flags, run, () => description);
  if (run.state !== 'done') process.exitCode = run.state === 'running' ? exitCodes.notFinished : exitCodes.failed;
}
