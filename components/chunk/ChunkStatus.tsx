import type { ChunkDetail } from '@/server/model/api/views';
import { Actions } from '../actions/Actions';
import { raisingLabel } from '../actions/ResumeButton';
import { actionWords } from '../actions/report';
import { type RunScope, targetOf } from '../run/scope';
import { StateIcon } from '../states/StateIcon';
import { describeState } from '../states/StateLabel';
import { Spinner } from '../ui/Button';
import { capitalise } from '../ui/format';

export function ChunkStatus({ scope, chunk }: { scope: RunScope; chunk: ChunkDetail }) {
  const { index, state, cause, why, pending } = chunk;
  const target = targetOf(scope, [index]);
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
      <Actions label="Chunk actions" target={target} resumeLabel={raisingLabel(chunk)} />
    </>
  );
}
