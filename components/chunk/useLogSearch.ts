import { useEffect, useEffectEvent, useMemo, useState } from 'react';
import { noMatches } from '@/server/model/api/log-matches';
import { type FollowedLog, useMatchesOutside } from '../data/useLog';
import { useSettled } from '../ui/useSettled';
import { findAll } from './logText';

/** Matches are numbered through the whole log, from 0. `text` is the part on show. A search begins at its last match. */
export function useLogSearch({ target, parts, from, to, move, moves, setSearched }: FollowedLog, text: string) {
  const [{ wanted, chosen }, setSearch] = useState<{ wanted: string; chosen?: number }>({ wanted: '' });
  const matches = useMemo(() => findAll(text, wanted), [text, wanted]);
  const hasMore = wanted !== '' && (from > 0 || to !== undefined);
  const isTyped = useSettled(wanted, 250) === wanted;
  const outside = useMatchesOutside(target, { text: wanted, from, to }, moves, hasMore && isTyped);
  const { before, after } = outside.data ?? noMatches;
  const isKnown = parts.length > 0 && !move.isPending && (!hasMore || outside.isSuccess);
  const total = before.count + matches.length + after.count;
  const lastHere = before.count + matches.length - 1;
  const number = Math.max(0, Math.min(chosen ?? lastHere, total - 1));

  function goTo(other: number) {
    const choose = () => setSearch((now) => (now.wanted === wanted ? { wanted, chosen: other } : now));
    if (other >= before.count && other <= lastHere) return choose();
    const byteBefore = other === 0 ? before.first : before.last;
    const byteAfter = other === total - 1 ? after.last : after.first;
    move.mutate((other < before.count ? byteBefore : byteAfter) ?? 0, { onSuccess: choose });
  }

  const showFound = useEffectEvent(() => {
    if (chosen === undefined && matches.length === 0 && total > 0) goTo(number);
  });
  useEffect(() => showFound(), [outside.data]);

  return {
    wanted,
    type: (typed: string) => {
      setSearch({ wanted: typed });
      setSearched(typed !== '');
    },
    matches,
    /** Until the rest is counted, it is not known which match here has the chosen number. */
    current: chosen === undefined || !hasMore || outside.isSuccess ? matches[number - before.count] : undefined,
    found: isKnown ? { number, total } : null,
    error: outside.error,
    step: (by: -1 | 1) => isKnown && total > 0 && goTo((number + by + total) % total),
  };
}
