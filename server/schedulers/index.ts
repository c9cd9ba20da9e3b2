import { HostError } from '../hosts/link';
import type { ClusterConfig } from '../model/cluster/config';
import { sentence } from '../model/text';
import type { Home } from '../system/paths';
import { setupHint } from './commands';
import { local } from './local';
import { lsf } from './lsf';
import { pbs, torque } from './pbs';
import type { Exec, Scheduler, SchedulerKind } from './scheduler';
import { sge } from './sge';
import { slurm } from './slurm';

/** In the order in which `auto` tries them. Slurm comes first because it may offer the others' commands too. */
export const schedulerKinds: readonly SchedulerKind[] = [slurm, lsf, pbs, torque, sge, local];

export const schedulerNames = schedulerKinds.map(({ name }) => name);

/** Those that a cluster may have, by its `scheduler` in config.yaml. */
export const dialectsOf = (scheduler = 'auto') =>
  schedulerKinds.flatMap(({ name, scripts }) => (scripts && [name, 'auto'].includes(scheduler) ? scripts : []));

export interface Opened {
  scheduler: Scheduler;
  label: string;
}

/**
 * `auto` passes over a scheduler that is installed but not set up. It never passes over one that is only down, since its
 * jobs would then be looked for in another, and taken for lost.
 */
export async function openScheduler(exec: Exec, cluster: ClusterConfig, home: Home): Promise<Opened> {
  const open = async (kind: SchedulerKind) => ({
    scheduler: Object.assign(await kind.open(exec, cluster, home), { scripts: kind.scripts }),
    label: kind.label,
  });
  const named = schedulerKinds.find(({ name }) => name === cluster.scheduler);
  if (named) return open(named);
  const probed = schedulerKinds.filter(({ probe }) => probe !== null);
  const { stdout } = await exec(
    probed.map(({ name, probe }) => `{ ${probe}; } >/dev/null 2>&1 && echo ${name}`).join('\n'),
  );
  const found = probed.filter(({ name }) => stdout.split('\n').includes(name));
  for (const [i, kind] of found.entries()) {
    try {
      return await open(kind);
    } catch (error) {
      const next = found[i + 1];
      if (!(error instanceof HostError) || found.length === 1) throw error;
      if (next && kind.unconfigured?.test(error.message)) continue;
      const labels = found.map(({ label }) => label).join(' and ');
      const choice = `The commands of ${labels} are here. Name the one to use in config.yaml. Example: scheduler: ${(next ?? kind).name}`;
      throw new HostError(`${sentence(error.message)} ${choice}`);
    }
  }
  const labels = probed.map(({ label }) => label).join(', ');
  throw new HostError(`No scheduler was found after login (looked for ${labels}). ${setupHint}`);
}
