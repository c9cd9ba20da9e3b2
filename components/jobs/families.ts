import type { JobRow } from '@/server/model/api/cluster-views';
import { groupBy } from '@/server/model/lists';

export const rowKey = ({ cluster, id, name }: JobRow) => `${cluster} ${id} ${name}`;

const fewest = 3;

/** Plain jobs whose names differ only in their numbers, such as sim_001 to sim_300. The largest family comes first. */
export function familiesOf(rows: readonly JobRow[]) {
  const patternOf = ({ name }: JobRow) => name.replace(/\d+/g, '*');
  const plain = rows.filter((row) => row.task === null && !row.run && /[^\d*?]/.test(row.name));
  return [...groupBy(plain, (row) => `${row.cluster} ${patternOf(row)}`).values()]
    .flatMap((members) => {
      const [first] = members;
      return first && members.length >= fewest ? { cluster: first.cluster, pattern: patternOf(first), members } : [];
    })
    .sort((a, b) => b.members.length - a.members.length);
}

/** As `since` must be to reach back to all of these. */
export function reachBack(rows: readonly JobRow[]): string {
  const oldest = Math.min(...rows.map(({ submittedAt }) => (submittedAt ? Date.parse(submittedAt) : Date.now())));
  return `${Math.max(1, Math.ceil((Date.now() - oldest) / 3_600_000)) + 1}h`;
}
