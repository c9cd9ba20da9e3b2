import type { JobView } from '@/server/model/api/cluster-views';
import { isRelayJobOf } from '@/server/model/run/batches';

export const isRelayJob = ({ name, run }: JobView) => run !== null && isRelayJobOf(name, run);
