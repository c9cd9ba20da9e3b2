import { useQuery } from '@tanstack/react-query';
import { call } from './api';
import { keys } from './client';

export function useCost(run: string) {
  return useQuery({
    queryKey: [...keys.details(run), 'cost'],
    queryFn: () => call('GET /runs/{id}/cost', { params: { id: run } }),
  });
}
