// Each fault begins, and gives the function that ends it.
import { execFile } from 'node:child_process';
import { mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as pause } from 'node:timers/promises';
import { promisify } from 'node:util';
import { once } from '../support/gated';
import { lab } from '../support/machine.js';

export const run = (command, ...args) => promisify(execFile)(command, args.map(String));

const labScript = join(import.meta.dirname, '../lab/lab.sh');
const controllers = { slurm: 'slurmctld', sge: 'sge_qmaster' };
const submitCommands = { slurm: 'sbatch', sge: 'qsub' };
// In its own words, since Grid Engine takes any others for a refusal.
const timeOuts = {
  slurm: 'echo "sbatch: error: Socket timed out on send/recv operation" >&2; exit 1',
  sge: 'echo "error: failed receiving gdi request response for mid=1 (got syncron message receive timeout error)." >&2; exit 1',
};

const liesWith = (timeOut) => ({
  'submits, and says that it failed': `real "$@" >/dev/null; ${timeOut}`,
  'submits nothing, and times out': timeOut,
  'submits nothing, and names a job': 'echo 99999999',
  'submits, and names another job': 'real "$@" >/dev/null; echo 99999999',
  'submits, and says nothing of use': 'real "$@" >/dev/null; echo "Have a nice day"',
  'submits twice': 'real "$@" >/dev/null; real "$@"',
});

/** The processes of these runs' relay jobs. */
function relaysOf(folders) {
  const commands = folders.map((folder) => `${folder}/_chunkwatch/relay/relay.sh\0job`);
  const isRelay = (pid) => {
    try {
      return commands.some((command) => readFileSync(`/proc/${pid}/cmdline`, 'utf8').includes(command));
    } catch {
      return false;
    }
  };
  return readdirSync('/proc').filter((name) => /^\d+$/.test(name) && isRelay(name));
}

export const killed = { relays: 0 };

/** By what each one occupies: two faults never have the same thing at once. `pick` chooses among a list. */
export function faultsOf({ app, link, sshd, sites, folders, pick }) {
  const scheduler = () => pick(Object.keys(sites));
  // On a full disk it cannot start.
  const startServer = async () => {
    while ((await app.cli('url')).code !== 0);
  };
  return {
    'kill -9 the server': {
      occupies: 'server',
      async begin() {
        await app.killServer();
        return startServer;
      },
    },
    'leave the run to the relay': {
      occupies: 'server',
      lastsLonger: 2.5,
      async begin() {
        await pick([() => app.killServer(), () => app.cli('stop')])();
        return startServer;
      },
    },
    // By now the server may be back, and the relay only standing by. That is a point to be killed at, too.
    'kill -9 a relay': {
      occupies: 'relay',
      begin() {
        let isOver = false;
        const hunt = async () => {
          while (!isOver && relaysOf(folders()).length === 0) await pause(50);
          await pause(pick([0, 30, 100, 200, 400, 700, 1500, 3000]));
          const found = relaysOf(folders());
          for (const pid of found) await run('kill', '-9', pid).catch(() => {});
          killed.relays += Number(found.length > 0);
        };
        const hunted = hunt();
        return () => ((isOver = true), hunted);
      },
    },
    'cut the link': { occupies: 'link', begin: () => (link.cut(), () => link.cut()) },
    'freeze the link': { occupies: 'link', begin: () => pick([link.freeze(), () => link.cut()]) },
    'stop the scheduler': {
      occupies: 'scheduler',
      async begin() {
        const controller = controllers[scheduler()];
        await run(labScript, 'stop', controller);
        return () => run(labScript, 'start', controller);
      },
    },
    'freeze the scheduler': {
      occupies: 'scheduler',
      begin() {
        const pid = Number.parseInt(readFileSync(join(lab.folder, 'run', `${controllers[scheduler()]}.pid`), 'utf8'));
        process.kill(pid, 'SIGSTOP');
        return () => process.kill(pid, 'SIGCONT');
      },
    },
    // The login node alone goes on seeing the folder as it was.
    'delay the status files': {
      occupies: 'files',
      async begin() {
        const status = `${pick(folders())}/_chunkwatch/steps/${pick(['square', 'table'])}/_chunkwatch/status`;
        const stale = mkdtempSync(`${status}-stale-`);
        const onLoginNode = (...command) => run('nsenter', '-m', '-t', sshd.pid, ...command);
        // A file may vanish while it is copied, and a run that has only just begun has none.
        await run('cp', '-a', `${status}/.`, stale).catch(() => {});
        const isMounted = await onLoginNode('mount', '--bind', '-o', 'ro', stale, status).catch(() => false);
        return () => isMounted && onLoginNode('umount', '-l', status);
      },
    },
    'make the submit command lie': {
      occupies: 'submit',
      begin() {
        const name = scheduler();
        sites[name].fault(submitCommands[name], once(pick(Object.values(liesWith(timeOuts[name])))));
        return () => {};
      },
    },
    'fill the disk': {
      occupies: 'disk',
      async begin() {
        const filler = join(app.home, 'filler');
        await run('dd', 'if=/dev/zero', `of=${filler}`, 'bs=64k').catch(() => {});
        return () => rmSync(filler, { force: true });
      },
    },
  };
}
