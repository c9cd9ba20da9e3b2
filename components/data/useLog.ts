import { useMutation } from '@tanstack/react-query';
import { useEffect, useState } from 'react';
import type { LogTarget, ServerMessages } from '@/server/model/api/messages';
import type { LogView } from '@/server/model/api/views';
import { call } from './api';
import { appendPart, prependPart } from './logParts';
import { socket, whenConnected } from './socket';

/** Follows one attempt's log. Give the component a key, so that another attempt starts afresh. */
export function useLog({ run, chunk, attempt }: LogTarget) {
  const [parts, setParts] = useState<LogView[]>([]);
  const [problem, setProblem] = useState<string | null>(null);

  useEffect(() => {
    const onLog: ServerMessages['log'] = (target, part) => {
      if (target.run !== run || target.chunk !== chunk || target.attempt !== attempt) return;
      setProblem('problem' in part ? part.problem : null);
      if ('text' in part) setParts((known) => appendPart(known, part));
    };
    socket().on('log', onLog);
    const stopAsking = whenConnected(() => socket().emit('follow', { run, chunk, attempt }));
    return () => {
      stopAsking();
      socket().off('log', onLog).emit('follow', null);
    };
  }, [run, chunk, attempt]);

  const from = parts[0]?.from ?? 0;
  const earlier = useMutation({
    mutationFn: () =>
      call('GET /runs/{id}/chunks/{index}/log', { params: { id: run, index: chunk }, query: { attempt, to: from } }),
    onSuccess: (part) => setParts((known) => prependPart(known, part)),
  });

  return { parts, from, problem: problem ?? earlier.error?.message, earlier };
}
