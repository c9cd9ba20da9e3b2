/** Processes as `ps` shows them, since macOS has no /proc. */
import { spawnSync } from 'node:child_process';
import { groupBy } from '../../model/lists';

export interface Process {
  pid: number;
  parent: number;
  group: number;
  bytes: number;
}

function ps(...flags: string[]): string {
  const { stdout, error } = spawnSync('ps', flags, {
    encoding: 'utf8',
    env: { ...process.env, LC_ALL: 'C' },
    maxBuffer: 2 ** 26,
  });
  if (error) throw new Error(`The local scheduler needs the ps command: ${error.message}`);
  return stdout;
}

export function listProcesses(): Process[] {
  const rows = ps('-A', '-o', 'pid=', '-o', 'ppid=', '-o', 'pgid=', '-o', 'rss=', '-o', 'state=');
  return [...rows.matchAll(/^ *(\d+) +(\d+) +(\d+) +(\d+) +[^Z\s]/gm)].map(([, pid, parent, group, kilobytes]) => ({
    pid: Number(pid),
    parent: Number(parent),
    group: Number(group),
    bytes: Number(kilobytes) * 1024,
  }));
}

/** Those in the groups, and their descendants: some programs, `timeout` among them, start a group of their own. */
export function familyOf(groups: ReadonlySet<number>, processes: readonly Process[]): Process[] {
  const children = groupBy(processes, ({ parent }) => parent);
  const family = new Set(processes.filter(({ group }) => groups.has(group)));
  for (const member of family) for (const child of children.get(member.pid) ?? []) family.add(child);
  return [...family];
}

/** Process ids are reused, so the start time must fit too. */
export function isStillRunning(pid: number, startedAt: number): boolean {
  return Math.abs(Date.parse(ps('-o', 'lstart=', '-p', String(pid)).trim()) - startedAt) < 5000;
}

export function signalGroups(groups: Iterable<number>, signal: NodeJS.Signals): void {
  for (const group of groups) {
    try {
      process.kill(-group, signal);
    } catch {
      // The group has ended.
    }
  }
}
