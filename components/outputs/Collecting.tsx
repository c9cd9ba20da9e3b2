import { useState } from 'react';
import type { CollectionView, Gap } from '@/server/model/run/collection';
import { chunksToRerun, needsRedo } from '@/server/model/run/gaps';
import { plural } from '@/server/model/units';
import type { RunView } from '@/server/model/api/views';
import { stateOfCell } from '@/server/model/attempt/states';
import { ChangeDialog } from '../actions/ChangeDialog';
import { reportAction } from '../actions/report';
import { call } from '../data/api';
import type { Grid } from '../data/grid';
import { chunksToDo } from '../runs/describe';
import { isLinked } from '../steps/members';
import { Banner } from '../ui/Banner';
import { Button } from '../ui/Button';
import { Confirm } from '../ui/Dialog';
import { formatCount } from '../ui/format';
import { withToast } from '../ui/Toasts';
import { cancelCollecting, collect } from './collect';
import { Gaps } from './Gaps';
import { isLost } from './ResultFile';

/** A gap's chunks share their state, so the first speaks for all. */
const isSkipped = ({ cells }: Grid, { chunks }: Gap) =>
  stateOfCell(cells[Number.parseInt(chunks, 10) - 1] ?? 0) === 'skipped';

/** Its `gaps` are without the skipped chunks, which were left out on purpose. */
function mergedHeadline({ results, gaps, removed }: CollectionView, skipped: number): string {
  if (results.some(isLost)) return 'A result has been moved or changed since the merge.';
  if (gaps.length > 0 && gaps.every(({ remedy }) => remedy === 'collect'))
    return 'The missing chunks are done. Collect again for a whole result.';
  if (results.some(({ lacks }) => lacks !== null) && (gaps.length > 0 || skipped === 0)) return 'Merged, with gaps.';
  if (results.some(({ state }) => state === 'outdated')) return 'The run has changed since the merge.';
  if (removed) return "Merged. The chunks' own files have been deleted.";
  if (results.some(({ warnings }) => warnings.length > 0)) return 'Merged, with a warning below.';
  return skipped > 0 ? `Merged, without the ${plural(skipped, 'skipped chunk')}.` : 'Merged, with every chunk checked.';
}

function headline(collection: CollectionView, run: RunView): string {
  const { state, results } = collection;
  return {
    idle: `${plural(run.counts.done, 'chunk')} of ${formatCount(chunksToDo(run))} done. Collecting merges each output into one file.`,
    waiting: `The outputs will be merged when the ${run.step ? 'step' : 'run'} ends.`,
    fetching: 'Fetching…',
    merging: 'Merging…',
    merged: mergedHeadline(collection, run.counts.skipped),
    failed: results.length > 0 ? 'The last collect did not finish. The results that there are stay.' : 'Not merged.',
  }[state];
}

export function Collecting({ run, grid, collection }: { run: RunView; grid: Grid; collection: CollectionView }) {
  const { state, results, progress, message, failure, removed } = collection;
  const gaps = collection.gaps.filter((gap) => !isSkipped(grid, gap));
  const [isAsking, setAsking] = useState(false);
  const params = { id: run.id };
  const only = chunksToRerun(gaps);
  const request = { only, redo: needsRedo(gaps) };
  const rerun = () =>
    void withToast('Resuming…', async () => {
      const result = await call('POST /runs/{id}/resume', { params, body: request });
      await call('POST /runs/{id}/collect', { params });
      return reportAction('resume', result);
    });
  const isBusy = state === 'fetching' || state === 'merging';
  const canRerun = only !== '' && run.state !== 'running';
  const lacksChunks = run.counts.done < chunksToDo(run) || gaps.some(({ remedy }) => remedy !== 'collect');
  const isCurrent = run.collection.merged && results.every((result) => result.state === 'there');
  // Elsewhere, the command that put the results there can replace them.
  const canReplace = state === 'failed' && failure?.includes('--replace') && failure.includes(`/outputs/${run.id}/`);
  return (
    <section aria-label="Collecting" className="card flex flex-col gap-3 p-4">
      <div className="flex flex-wrap items-center gap-2">
        <p className="flex-1 basis-56 font-medium">{headline({ ...collection, gaps }, run)}</p>
        {progress !== null && (
          <progress
            aria-label="Collected"
            value={progress}
            className="mr-2 h-2 w-40 overflow-hidden rounded-full bg-wash [&::-moz-progress-bar]:bg-running [&::-webkit-progress-bar]:bg-wash [&::-webkit-progress-value]:bg-running"
          />
        )}
        {(state === 'waiting' || state === 'fetching') && <Button onClick={() => cancelCollecting(run)}>Cancel</Button>}
        {run.counts.done > 0 && lacksChunks && (
          <Button disabled={isBusy} onClick={() => collect(run, { partial: true, wait: false })}>
            Merge what there is
          </Button>
        )}
        {canRerun && (
          <Button look="primary" onClick={request.redo && isLinked(run) ? () => setAsking(true) : rerun}>
            Run them again, then collect
          </Button>
        )}
        {canReplace && (
          <Confirm
            trigger={<Button>Replace it…</Button>}
            question="Overwrite what is there?"
            verb="Replace"
            onConfirm={() => collect(run, { replace: true })}
          >
            Each file that the warning names is overwritten, and may be the only copy.
          </Confirm>
        )}
        {!removed && (
          <Button
            look={canRerun || isCurrent ? 'plain' : 'primary'}
            disabled={progress !== null}
            onClick={() => collect(run)}
          >
            {results.length > 0 ? 'Collect again' : 'Collect'}
          </Button>
        )}
      </div>
      {[...new Set([failure, message])].map((text) => text && <Banner key={text}>{text}</Banner>)}
      <Gaps gaps={gaps} axes={grid.axes} />
      {isAsking && (
        <ChangeDialog
          run={run}
          action="resume"
          request={request}
          question="Run them again, then collect?"
          verb="Run them again"
          onConfirm={rerun}
          onClose={() => setAsking(false)}
        >
          <p className="text-muted">The outputs of those that are done will be replaced.</p>
        </ChangeDialog>
      )}
    </section>
  );
}
