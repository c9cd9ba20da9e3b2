import type { Resources } from '../../model/run/run';
import { mebibyte } from '../../model/units';
import { present } from '../commands';
import type { ArrayRequest } from '../scheduler';

/** What each site names for itself: two parallel environments and a resource. */
export interface SiteNames {
  threads: string;
  ranks: string;
  gpus: string;
}

export function headerOptions({ name, size, throttle }: ArrayRequest): string[] {
  return present([
    `-N ${name}`,
    `-t 1-${size}`,
    throttle && `-tc ${throttle}`,
    '-S /bin/bash -cwd -j y -o $TASK_ID.out',
  ]);
}

export function resourceOptions(resources: Resources, site: SiteNames): string[] {
  const {
    cores,
    tasks,
    nodes,
    gpus,
    memoryBytes,
    memoryHardBytes,
    timeSeconds,
    timeSoftSeconds,
    queue,
    account,
    hosts,
  } = resources;
  const slots = (cores ?? 1) * (tasks ?? nodes ?? 1);
  // Memory counts per slot. The parallel environment, not the job, decides how slots are spread over nodes.
  const perSlot = (bytes: number) => `${Math.ceil(bytes / Math.ceil(slots / (nodes ?? 1)) / mebibyte)}M`;
  const limit = memoryHardBytes ?? memoryBytes;
  return present([
    // Without it, a request that no node can meet waits for ever. It cannot judge mem_free, which is a load value.
    !(memoryHardBytes && memoryBytes) && '-w e',
    slots > 1 && `-pe ${slots > (cores ?? 1) ? site.ranks : site.threads} ${slots}`,
    limit && `-l h_vmem=${perSlot(limit)}`,
    memoryHardBytes && memoryBytes && `-l mem_free=${perSlot(memoryBytes)}`,
    timeSeconds && `-l h_rt=${Math.ceil(timeSeconds)}`,
    timeSoftSeconds && `-l s_rt=${Math.ceil(timeSoftSeconds)}`,
    gpus && `-l ${site.gpus}=${gpus}`,
    hosts.length > 0 && `-l hostname=${hosts.join('|')}`,
    queue && `-q ${queue}`,
    account && `-A ${account}`,
    ...resources.extra,
  ]);
}
