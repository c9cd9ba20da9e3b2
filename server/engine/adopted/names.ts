import { dirname } from 'node:path/posix';
import type { Run } from '../../model/run/run';

/** Tools give all their folders one name, such as `registry`. Where another has it, the folders above tell them apart. */
export function distinctName({ folder, cluster, spec }: Run, others: readonly Run[]): string {
  const elsewhere = others.filter((other) => other.folder !== folder || other.cluster !== cluster);
  const isFree = (name: string) => elsewhere.every((other) => other.spec.name !== name);
  if (folder === '' || isFree(spec.name)) return spec.name;
  const above = [cluster, ...dirname(folder).split('/').filter(Boolean)];
  const names = above.map((_, i) => [...above.slice(-1 - i), spec.name].join('-'));
  return names.find(isFree) ?? spec.name;
}
