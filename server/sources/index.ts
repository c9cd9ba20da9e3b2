import type { Run } from '../model/run/run';
import { apt } from './apt';
import { batchtools } from './batchtools';
import type { FolderOrigin, Follower } from './follower';
import { handSubmitted } from './jobs';
import type { Launcher } from './launcher';
import { native } from './native';
import { watchedNative } from './native/history';
import { startr } from './startr';

export type Source = Launcher | Follower;

const sources: Record<string, Source> = { native, jobs: handSubmitted, startr, batchtools, apt };

export const isForeign = ({ origin }: Run) => (origin as Partial<FolderOrigin> | null)?.isForeign === true;

export function sourceOf(run: Run): Source {
  const source = run.source === 'native' && isForeign(run) ? watchedNative : sources[run.source];
  if (!source) throw new Error(`Run ${run.id} is of the kind "${run.source}", which needs a newer chunkwatch.`);
  return source;
}
