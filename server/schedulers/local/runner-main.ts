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
if (tryLock(join(folder, 'runner.lock'))) {
  const runner = new Runner(openQueue(folder));
  for (let busyAt = Date.now(); Date.now() - busyAt < idleMs; await pause(tickMs)) {
    writeFileSync(heartbeatFile(folder), '');
    runner.tick();
    if (!runner.isIdle) busyAt = Date.now();
  }
  rmSync(heartbeatFile(folder), { force: true });
}
