/** The local scheduler's own process. It ends when it has had nothing to do for a while. */
import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as pause } from 'node:timers/promises';
import { tryLock } from '../../system/sqlite';
import { heartbeatFile, openQueue } from './queue';
import { Runner } from './runner';

const tickMs = 200;
const idleMs = 5000;

const folder = process.argv[2] ?? '';
const beat = () => writeFileSync(heartbeatFile(folder), '');
if (tryLock(join(folder, 'next-runner.lock'))) {
  // An older runner would leave deferred jobs behind when it ends, so this one waits to take over.
  for (; !tryLock(join(folder, 'runner.lock')); await pause(tickMs)) beat();
  const runner = new Runner(openQueue(folder));
  do {
    for (let busyAt = Date.now(); Date.now() - busyAt < idleMs; await pause(tickMs)) {
      beat();
      runner.tick();
      if (!runner.isIdle) busyAt = Date.now();
    }
    rmSync(heartbeatFile(folder), { force: true });
    // Whoever submitted just now has seen the heartbeat, and may not ask again.
    runner.tick();
  } while (!runner.isIdle);
}
