import { sum } from '../../model/lists';
import { expandTasks } from '../commands';
import type { Fields } from './fields';

/** `exec_host` is `a/0*16+b/0*16`, or on Torque `a/0-15+b/0,2`. Only Torque lists the GPUs that it gave. */
export function heldBy(fields: Fields) {
  const parts = fields.exec_host?.split('+').map((part) => /^([^/]*)\/([^*]*)(?:\*(\d+))?/.exec(part) ?? []) ?? [];
  const gpus = fields.exec_gpus?.split('+').length ?? Number(fields['Resource_List.ngpus'] ?? 0);
  const asksForGpus = /gpu/.test(`${fields['Resource_List.select']} ${fields['Resource_List.nodes']}`);
  return {
    cores: sum(parts.map(([, , slots = '', count]) => (count ? Number(count) : expandTasks(slots).length))),
    gpus: gpus || (asksForGpus && !fields['Resource_List.ngpus'] ? null : 0),
    nodes: new Set(parts.map(([, host]) => host)).size,
  };
}
