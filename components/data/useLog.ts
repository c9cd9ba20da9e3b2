import { useMutation, useQuery } from '@tanstack/react-query';
import { useEffect, useState } from 'react';
import { jobKey } from '@/server/model/api/job-key';
import type { LogSearch } from '@/server/model/api/log-search';
import type { LogTarget, ServerMessages } from '@/server/model/api/messages';
import type { LogView } from '@/server/model/api/views';
import { call } from './api';
import { appendPart, prependPart } from './logParts';
import { socket, whenConnected } from './socket';

const labelOf = (target: LogTarget) =>
  'run' in target ? `${target.run} ${target.chunk} ${target.attempt}` : jobKey(target);

const partBytes = 64 * 1024;

function read(target: LogTarget, range: { from?: number; to: number }) {
  if (!('run' in target)) return call('GET /jobs/log', { query: { ...target, ...range } });
  const { run, chunk, attempt } = target;
  return call('GET /runs/{id}/chunks/{index}/log', { params: { id: run, index: chunk }, query: { attempt, ...range } });
}

/** The matches in the rest of the log, which is searched where it lies. */
export function useMatchesOutside(target: LogTarget, search: LogSearch, enabled: boolean) {
  return useQuery({
    queryKey: ['logMatches', target, search],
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
  const [tail, setTail] = useState<LogView[]>([]);
  // An earlier part that a search has led to. It is shown in place of the end, and only it has a `to`.
  const [excerpt, setExcerpt] = useState<LogView[] | null>(null);
  const [problem, setProblem] = useState<string | null>(null);

  useEffect(() => {
    const onLog: ServerMessages['log'] = (told, part) => {
      if (labelOf(told) !== labelOf(target)) return;
      setProblem('problem' in part ? part.problem : null);
      if ('text' in part) setTail((known) => appendPart(known, part));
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
    if (where === 'later')
      return appendPart(parts, await read(target, { from: to, to: Math.min(tailFrom, (to ?? 0) + partBytes) }));
    return where >= tailFrom ? [] : [await read(target, { to: Math.min(tailFrom, where + partBytes / 2) })];
  }

  /** Shows more on one side, or else the part around a byte. What reaches the followed end becomes part of it. */
  const move = useMutation({
    mutationFn: partsFor,
    onSuccess: (loaded) => {
      const isApart = (loaded.at(-1)?.to ?? tailFrom) !== tailFrom;
      setExcerpt(isApart ? loaded : null);
      if (!isApart) setTail((known) => loaded.reduceRight(prependPart, known));
    },
  });

  return { target, parts, from, to, size: tail.at(-1)?.to ?? 0, problem: problem ?? move.error?.message, move };
}

export type FollowedLog = ReturnType<typeof useLog>;
