import type { RunView } from '@/server/model/api/views';
import { useLiveGrid } from '../data/useLiveGrid';
import { useAddress } from '../run/address';
import { useScope } from '../run/useScope';
import { contents } from './contents';

export function useStepScope(run: RunView) {
  const address = useAddress(run.total);
  return { scope: useScope(contents.run, run, useLiveGrid(run.id).data, address), filter: address.filter };
}
