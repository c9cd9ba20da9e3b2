import type { Run } from '../model/run';
import { native } from './native';
import type { Source } from './source';

const sources: Record<string, Source> = { native };

export function sourceOf(run: Run): Source {
  const source = sources[run.source];
  if (!source) throw new Error(`Run ${run.id} is of the kind "${run.source}", which needs a newer chunkwatch.`);
  return source;
}
