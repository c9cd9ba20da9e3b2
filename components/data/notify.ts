import { useQuery } from '@tanstack/react-query';
import { call } from './api';
import { keys } from './client';

/** Where messages go, and what became of the latest. */
export function useNotify() {
  // config.yaml may have been edited in another window.
  return useQuery({ queryKey: keys.notify, queryFn: () => call('GET /notify'), refetchOnWindowFocus: 'always' });
}
