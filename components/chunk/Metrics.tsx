import type { AttemptView } from '@/server/model/api/views';
import { groupBy } from '@/server/model/lists';
import { detailOf } from '@/server/model/analysis/metrics';
import { formatFully } from '../run/figures';

/** The chunk's own, and then each file's, folded. */
export function Metrics({ metrics }: Pick<AttemptView, 'metrics'>) {
  const groups = groupBy(Object.entries(metrics), ([name]) => detailOf(name)?.[0]);
  return [...groups].map(([file, entries]) => {
    const list = (
      <ul key="own" aria-label={file ?? 'Metrics'} className="flex flex-wrap gap-x-3">
        {entries.map(([name, value]) => (
          <li key={name} className="wrap-anywhere">
            <span className="text-muted">{detailOf(name)?.[1] ?? name}</span> {formatFully(Number(value))}
          </li>
        ))}
      </ul>
    );
    return file === undefined ? (
      list
    ) : (
      <details key={file}>
        <summary className="cursor-pointer py-1 wrap-anywhere">File {file}</summary>
        {list}
      </details>
    );
  });
}
