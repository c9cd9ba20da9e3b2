import { HostError } from '../hosts/link';
import { setupHint } from './commands';
import { local } from './local';
import { lsf } from './lsf';
import { pbs, torque } from './pbs';
import type { Exec, SchedulerKind } from './scheduler';
import { sge } from './sge';
import { slurm } from './slurm';

/** `auto` takes the first whose probe holds. Slurm comes first because it may offer the others' commands too. */
export const schedulerKinds: readonly SchedulerKind[] = [slurm, lsf, pbs, torque, sge, local];

export const schedulerNames = schedulerKinds.map(({ name }) => name);

export async function findScheduler(exec: Exec, configured: string): Promise<SchedulerKind> {
  const named = (name: string) => schedulerKinds.find((kind) => kind.name === name);
  const probed = schedulerKinds.filter(({ probe }) => probe !== null);
  const probes = probed.map(({ name, probe }) => `if { ${probe}; } >/dev/null 2>&1; then echo ${name}; exit; fi`);
  const kind = named(configured) ?? named((await exec(probes.join('\n'))).stdout.trim());
  if (kind) return kind;
  const labels = probed.map(({ label }) => label).join(', ');
  throw new HostError(`No scheduler was found after login (looked for ${labels}). ${setupHint}`);
}
