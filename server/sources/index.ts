import type { Run } from '../model/run';
import type { Follower } from './follower';
import { handSubmitted } from './jobs';
import type { Launcher } from './launcher';
import { native } from './native';

export type Source = Launcher | Follower;

const sources: Record<string, Source> = { native, jobs: handSubmitted };

export function sourceOf(run: Run): Source {
  const source = sources[run.source];
  if (!source) throw new Error(`Run ${run.id} is of the kind "${run.source}", which needs a newer chunkwatch.`);
  return source;
}
