import type { CollectionView, CollectRequest } from '@/server/model/run/collection';
import { chunksToRerun, needsRedo } from '@/server/model/run/gaps';
import { plural } from '@/server/model/units';
import type { RunView } from '@/server/model/api/views';
import type { Axis } from '@/server/model/run/axes';
import { reportAction } from '../actions/report';
import { call } from '../data/api';
import { keys, refresh } from '../data/client';
import { Banner } from '../ui/Banner';
import { Button } from '../ui/Button';
import { Confirm } from '../ui/Dialog';
import { withToast } from '../ui/Toasts';
import { Gaps } from './Gaps';
import { isLost } from './ResultFile';

function mergedHeadline({ results, gaps, removed }: CollectionView): string {
  if (results.some(isLost)) return 'A result has been moved or changed since the merge.';
  if (gaps.length > 0 && gaps.every(({ remedy }) => remedy === 'collect'))
    return 'The missing chunks are done. Collect again for a whole result.';
  if (results.some(({ lacks }) => lacks !== null)) return 'Merged, with gaps.';
  if (results.some(({ state }) => state === 'outdated')) return 'The run has changed since the merge.';
  if (removed) return "Merged. The chunks' own files have been deleted.";
  return results.some(({ warnings }) => warnings.length > 0)
    ? 'Merged, with a warning below.'
    : 'Merged, with every chunk checked.';
}

function headline(collection: CollectionView, run: RunView): string {
  const { state, results } = collection;
  return {
    idle: `${plural(run.counts.done, 'chunk')} of ${run.total.toLocaleString('en')} done. Collecting merges each output into one file.`,
    waiting: 'The outputs will be merged when the run ends.',
    fetching: 'Fetching…',
    merging: 'Merging…',
    merged: mergedHeadline(collection),
    failed: results.length > 0 ? 'The last collect did not finish. The results that there are stay.' : 'Not merged.',
  }[state];
}

export function Collecting({ run, axes, collection }: { run: RunView; axes: Axis[]; collection: CollectionView }) {
  const { state, results, gaps, progress, message, failure, removed } = collection;
  const params = { id: run.id };
  const collect = (request: CollectRequest) =>
    void withToast('Collecting…', async () => {
      await call('POST /runs/{id}/collect', { params, body: request });
      await refresh(keys.collection(run.id));
      return run.state === 'running' && !request.partial
        ? 'It will be collected when it ends.'
        : 'Collecting has begun.';
    });
  const cancel = () =>
    void withToast('Cancelling…', async () => {
      const { cancelled } = await call('POST /runs/{id}/collect/cancel', { params });
      await refresh(keys.collection(run.id));
      return cancelled ? 'Cancelled. What has been fetched stays.' : 'Collecting had already ended.';
    });
  const only = chunksToRerun(gaps);
  const rerun = () =>
    void withToast('Resuming…', async () => {
      const result = await call('POST /runs/{id}/resume', { params, body: { only, redo: needsRedo(gaps) } });
      await call('POST /runs/{id}/collect', { params });
      return reportAction('resume', result);
    });
  const isBusy = state === 'fetching' || state === 'merging';
  const canRerun = only !== '' && run.state !== 'running';
  const lacksChunks = run.counts.done < run.total || gaps.some(({ remedy }) => remedy !== 'collect');
  const isCurrent = run.collection.merged && results.every((result) => result.state === 'there');
  // Elsewhere, the command that put the results there can replace them.
  const canReplace = state === 'failed' && failure?.includes('--replace') && failure.includes(`/outputs/${run.id}/`);
  return (
    <section aria-label="Collecting" className="card flex flex-col gap-3 p-4">
      <div className="flex flex-wrap items-center gap-2">
        <p className="flex-1 basis-56 font-medium">{headline(collection, run)}</p>
        {progress !== null && (
          <progress
            aria-label="Collected"
            value={progress}
            className="mr-2 h-2 w-40 overflow-hidden rounded-full bg-wash [&::-moz-progress-bar]:bg-running [&::-webkit-progress-bar]:bg-wash [&::-webkit-progress-value]:bg-running"
          />
        )}
        {(state === 'waiting' || state === 'fetching') && <Button onClick={cancel}>Cancel</Button>}
        {run.counts.done > 0 && lacksChunks && (
          <Button disabled={isBusy} onClick={() => collect({ partial: true, wait: false })}>
            Merge what there is
          </Button>
        )}
        {canRerun && (
          <Button look="primary" onClick={rerun}>
            Run them again, then collect
          </Button>
        )}
        {canReplace && (
          <Confirm
            trigger={<Button>Replace it…</Button>}
            question="Overwrite what is there?"
            verb="Replace"
            onConfirm={() => collect({ replace: true })}
          >
            Each file that the warning names is overwritten, and may be the only copy.
          </Confirm>
        )}
        {!removed && (
          <Button
            look={canRerun || isCurrent ? 'plain' : 'primary'}
            disabled={progress !== null}
            onClick={() => collect({})}
          >
            {results.length > 0 ? 'Collect again' : 'Collect'}
          </Button>
        )}
      </div>
      {[...new Set([failure, message])].map((text) => text && <Banner key={text}>{text}</Banner>)}
      <Gaps gaps={gaps} axes={axes} />
    </section>
  );
}
