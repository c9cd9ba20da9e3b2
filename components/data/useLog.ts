import { useMutation } from '@tanstack/react-query';
import { useEffect, useState } from 'react';
import { jobKey } from '@/server/model/api/job-key';
import type { LogTarget, ServerMessages } from '@/server/model/api/messages';
import type { LogView } from '@/server/model/api/views';
import { call } from './api';
import { appendPart, prependPart } from './logParts';
import { socket, whenConnected } from './socket';

const labelOf = (target: LogTarget) =>
  'run' in target ? `${target.run} ${target.chunk} ${target.attempt}` : jobKey(target);

function readBefore(target: LogTarget, to: number) {
  if (!('run' in target)) return call('GET /jobs/log', { query: { ...target, to } });
  const { run, chunk, attempt } = target;
  return call('GET /runs/{id}/chunks/{index}/log', { params: { id: run, index: chunk }, query: { attempt, to } });
}

/** Follows the log of an attempt or a job. Give the component a key, so that another starts afresh. */
export function useLog(first: LogTarget) {
  const [target] = useState(first);
  const [parts, setParts] = useState<LogView[]>([]);
  const [problem, setProblem] = useState<string | null>(null);

  useEffect(() => {
    const onLog: ServerMessages['log'] = (told, part) => {
      if (labelOf(told) !== labelOf(target)) return;
      setProblem('problem' in part ? part.problem : null);
      if ('text' in part) setParts((known) => appendPart(known, part));
    };
    socket().on('log', onLog);
    const stopAsking = whenConnected(() => socket().emit('follow', target));
    return () => {
      stopAsking();
      socket().off('log', onLog).emit('follow', null);
    };
  }, [target]);

  const from = parts[0]?.from ?? 0;
  const earlier = useMutation({
    mutationFn: () => readBefore(target, from),
    onSuccess: (part) => setParts((known) => prependPart(known, part)),
  });

  return { parts, from, problem: problem ?? earlier.error?.message, earlier };
}
