import { formatDuration } from '@/server/model/units';
import type { AttemptView } from '@/server/model/api/views';
import { Unknown } from '../ui/text';
import { useNow } from '../ui/useNow';

function Elapsed({ since }: { since: number }) {
  return formatDuration(Math.max(0, Math.round((useNow() - since) / 1000)));
}

/** How long an attempt ran, counting up while it does. */
export function RunTime({ attempt }: { attempt: Pick<AttemptView, 'state' | 'startedAt' | 'endedAt'> | undefined }) {
  if (!attempt?.startedAt) return <Unknown />;
  const start = Date.parse(attempt.startedAt);
  if (attempt.endedAt) return formatDuration((Date.parse(attempt.endedAt) - start) / 1000);
  return attempt.state === 'running' ? <Elapsed since={start} /> : <Unknown />;
}
