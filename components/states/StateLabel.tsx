import { type Cause, type ChunkState, causeNames } from '@/server/model/attempt/states';
import { StateIcon } from './StateIcon';

export function describeState(state: ChunkState, cause: Cause | null = null): string {
  return state === 'failed' && cause ? causeNames[cause] : state;
}

export function StateLabel({ state, cause }: { state: ChunkState; cause?: Cause | null }) {
  return (
    <span className={`flex items-center gap-1.5 whitespace-nowrap ${state === 'failed' ? 'text-danger' : ''}`}>
      <StateIcon state={state} />
      {describeState(state, cause)}
    </span>
  );
}
