import { useMutation, useQuery } from '@tanstack/react-query';
import { useEffect, useState } from 'react';
import { jobKey } from '@/server/model/api/job-key';
import type { LogSearch } from '@/server/model/api/log-search';
import type { LogTarget, ServerMessages } from '@/server/model/api/messages';
import type { LogView } from '@/server/model/api/views';
import { call } from './api';
import { afterGrowth, afterMove, afterTyping, appendPart, nothingLoaded } from './logParts';
import { socket, whenConnected } from './socket';

const labelOf = (target: LogTarget) =>
  'run' in target ? `${target.run} ${target.chunk} ${target.attempt}` : jobKey(target);

const partBytes = 64 * 1024;

function read(target: LogTarget, range: { from?: number; to: number }) {
  if (!('run' in target)) return call('GET /jobs/log', { query: { ...target, ...range } });
  const { run, chunk, attempt } = target;
  return call('GET /runs/{id}/chunks/{index}/log', { params: { id: run, index: chunk }, query: { attempt, ...range } });
}

/** The matches in the rest of the log, which is searched where it lies: once for a text, and again when the reader `moves`. */
export function useMatchesOutside(target: LogTarget, search: LogSearch, moves: number, enabled: boolean) {
  return useQuery({
    queryKey: ['logMatches', target, search.text, moves],
    queryFn: () => {
      if (!('run' in target)) return call('GET /jobs/log/matches', { query: { ...target, ...search } });
      const params = { id: target.run, index: target.chunk };
      return call('GET /runs/{id}/chunks/{index}/log/matches', {
        params,
        query: { attempt: target.attempt, ...search },
      });
    },
    enabled,
  });
}

/** Follows the log of an attempt or a job. Give the component a key, so that another starts afresh. */
export function useLog(first: LogTarget) {
  const [target] = useState(first);
  const [{ tail, excerpt, isPaused, moves }, setLoaded] = useState(nothingLoaded);
  const [problem, setProblem] = useState<string | null>(null);

  useEffect(() => {
    const onLog: ServerMessages['log'] = (told, part) => {
      if (labelOf(told) !== labelOf(target)) return;
      setProblem('problem' in part ? part.problem : null);
      if ('text' in part) setLoaded((known) => afterGrowth(known, part));
    };
    socket().on('log', onLog);
    const stopAsking = whenConnected(() => socket().emit('follow', target));
    return () => {
      stopAsking();
      socket().off('log', onLog).emit('follow', null);
    };
  }, [target]);

  const parts = excerpt ?? tail;
  const from = parts[0]?.from ?? 0;
  const to = excerpt?.at(-1)?.to;
  const tailFrom = tail[0]?.from ?? 0;

  async function partsFor(where: 'earlier' | 'later' | number): Promise<LogView[]> {
    if (where === 'earlier') return [await read(target, { to: from }), ...(excerpt ?? [])];
    if (where === 'later') {
      if (to === undefined || to >= tailFrom) return parts;
      return appendPart(parts, await read(target, { from: to, to: Math.min(tailFrom, to + partBytes) }));
    }
    return where >= tailFrom ? [] : [await read(target, { to: Math.min(tailFrom, where + partBytes / 2) })];
  }

  /** Shows more on one side, or else the part around a byte. */
  const move = useMutation({
    mutationFn: partsFor,
    onSuccess: (loaded) => setLoaded((known) => afterMove(known, loaded)),
  });

  return {
    target,
    parts,
    from,
    to,
    size: tail.at(-1)?.to ?? 0,
    problem: problem ?? move.error?.message,
    move,
    moves,
    isPaused,
    setSearched: (isSearched: boolean) => setLoaded((known) => afterTyping(known, isSearched)),
  };
}

export type FollowedLog = ReturnType<typeof useLog>;
