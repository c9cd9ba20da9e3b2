import type { Axis } from '@/server/model/run/axes';
import type { Gap } from '@/server/model/run/collection';
import { describeGap } from '@/server/model/run/gaps';
import { plural } from '@/server/model/units';

const maxShown = 30;

export function Gaps({ gaps, axes }: { gaps: Gap[]; axes: Axis[] }) {
  if (gaps.length === 0) return null;
  return (
    <ul aria-label="Gaps" className="flex list-disc flex-col gap-1 pl-5 wrap-anywhere">
      {gaps.slice(0, maxShown).map((gap, i) => (
        <li key={i}>{describeGap(gap, axes)}</li>
      ))}
      {gaps.length > maxShown && <li>{plural(gaps.length - maxShown, 'further gap')}.</li>}
    </ul>
  );
}
