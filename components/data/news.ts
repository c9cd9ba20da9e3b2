import { useQuery } from '@tanstack/react-query';
import { useEffect } from 'react';
import type { Absence } from '@/server/model/api/news-views';
import { call } from './api';
import { refresh } from './client';
import { socket } from './socket';
import { throttle } from './throttle';

/** It stays live, since chunkwatch takes in what the relay did only some time after the return. */
export function useNews(absence: Absence) {
  useEffect(() => {
    const onChange = throttle(() => refresh(['news']), 2000);
    socket().on('run', onChange).on('removed', onChange);
    return () => void socket().off('run', onChange).off('removed', onChange);
  }, []);
  return useQuery({ queryKey: ['news', absence], queryFn: () => call('GET /news', { query: absence }) });
}
