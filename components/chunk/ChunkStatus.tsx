import { noCounts } from '@/server/model/states';
import type { ChunkDetail, FailureGroup, RunView } from '@/server/model/views';
import { Actions } from '../actions/Actions';
import { raisingLabel } from '../actions/ResumeButton';
import { actionWords } from '../actions/useAction';
import { useFailures } from '../data/details';
import { StateIcon } from '../states/StateIcon';
import { describeState } from '../states/StateLabel';
import { Spinner } from '../ui/Button';
import { capitalise } from '../ui/format';

/** A group names the most that any of its chunks gets; this one gets no more than twice its own request. */
function resumeLabel({ cause, attempts }: ChunkDetail, groups: FailureGroup[]): string {
  const group = groups.find((candidate) => candidate.cause === cause);
  if (!group) return 'Resume';
  const latest = attempts.at(-1);
  const own = (most: number | null, asked?: number | null) => (most && asked ? Math.min(most, 2 * asked) : most);
  return raisingLabel({
    cause: group.cause,
    nextMemoryBytes: own(group.nextMemoryBytes, latest?.memoryBytes),
    nextTimeSeconds: own(group.nextTimeSeconds, latest?.timeSeconds),
  });
}

export function ChunkStatus({ run, chunk }: { run: RunView; chunk: ChunkDetail }) {
  const { index, state, cause, why, pending } = chunk;
  const groups = useFailures(run.id).data ?? [];
  const target = { run, counts: { ...noCounts(), [state]: 1 }, only: () => String(index) };
  return (
    <>
      <div className="flex flex-col gap-0.5">
        <p className="flex items-center gap-1.5">
          <StateIcon state={state} />
          <b className={`font-semibold ${state === 'failed' ? 'text-danger' : ''}`}>
            {capitalise(describeState(state, cause))}
          </b>
          <span className="caption ml-auto">chunk {index}</span>
        </p>
        {why && <p className="text-muted wrap-anywhere">{why}</p>}
        {chunk.attempts.at(-1)?.provisional && <p className="caption">The scheduler has yet to confirm this.</p>}
        {pending && (
          <p className="caption flex items-center gap-1.5">
            <Spinner />
            {actionWords[pending].doing}: waiting for the cluster to confirm.
          </p>
        )}
      </div>
      <Actions label="Chunk actions" target={target} resumeLabel={resumeLabel(chunk, groups)} />
    </>
  );
}
