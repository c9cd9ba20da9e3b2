import type { CollectionView, CollectRequest } from '@/server/model/run/collection';
import { describeGap } from '@/server/model/run/gaps';
import { plural } from '@/server/model/units';
import type { RunView } from '@/server/model/api/views';
import { reportAction } from '../actions/useAction';
import { call } from '../data/api';
import { keys, refresh } from '../data/client';
import { useCollection } from '../data/outputs';
import { Banner } from '../ui/Banner';
import { Button } from '../ui/Button';
import { Placeholder, Unloaded } from '../ui/Placeholder';
import { withToast } from '../ui/Toasts';
import { OutputCard } from './OutputCard';

function headline({ state, gaps, removed }: CollectionView, run: RunView): string {
  if (state === 'merged' && gaps.length > 0) return 'Merged, with gaps.';
  if (state === 'merged' && !run.collection.merged) return 'Chunks have been run again since the merge.';
  return {
    idle: `${plural(run.counts.done, 'chunk')} of ${run.total.toLocaleString('en')} done. Collecting merges each output into one file.`,
    waiting: 'The outputs will be merged when the run ends.',
    fetching: 'Fetching…',
    merging: 'Merging…',
    merged: removed ? "Merged. The chunks' own files have been deleted." : 'Merged, with every chunk checked.',
    failed: 'Not merged.',
  }[state];
}

export function OutputsTab({ run }: { run: RunView }) {
  const query = useCollection(run.id);
  const collection = query.data;
  if (!collection) return <Unloaded what="the outputs" query={query} />;
  const { outputs, gaps, progress, message, removed } = collection;
  if (outputs.length === 0) {
    return (
      <Placeholder title="This run has no outputs to fetch">
        <p>A run file names them, and each chunk writes them into $CHUNK_OUT.</p>
        <code>{'outputs: {tos: {file: tos.rds}}'}</code>
      </Placeholder>
    );
  }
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
  const rerun = () =>
    void withToast('Resuming…', async () => {
      const only = gaps.map(({ chunks }) => chunks).join();
      const result = await call('POST /runs/{id}/resume', { params, body: { only, redo: true } });
      await call('POST /runs/{id}/collect', { params });
      return reportAction('resume', result);
    });
  const isBusy = collection.state === 'fetching' || collection.state === 'merging';
  const canCancel = collection.state === 'waiting' || collection.state === 'fetching';
  return (
    <div className="flex flex-col gap-3">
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
          {canCancel && <Button onClick={cancel}>Cancel</Button>}
          {(gaps.length > 0 || (run.counts.done > 0 && run.counts.done < run.total)) && (
            <Button disabled={isBusy} onClick={() => collect({ partial: true, wait: false })}>
              Merge what there is
            </Button>
          )}
          {gaps.length > 0 && run.state !== 'running' && (
            <Button look="primary" onClick={rerun}>
              Run them again, then collect
            </Button>
          )}
          {!removed && (
            <Button
              look={gaps.length > 0 || run.collection.merged ? 'plain' : 'primary'}
              disabled={progress !== null}
              onClick={() => collect({})}
            >
              {run.collection.merged ? 'Collect again' : 'Collect'}
            </Button>
          )}
        </div>
        {message && <Banner>{message}</Banner>}
        {gaps.length > 0 && (
          <ul aria-label="Gaps" className="flex list-disc flex-col gap-1 pl-5 wrap-anywhere">
            {gaps.slice(0, 30).map((gap, i) => (
              <li key={i}>{describeGap(gap)}</li>
            ))}
            {gaps.length > 30 && <li>{plural(gaps.length - 30, 'further fault')}.</li>}
          </ul>
        )}
      </section>
      {[...new Set([...outputs, ...collection.results.map(({ name }) => name)])].map((name) => (
        <OutputCard key={name} run={run} name={name} collection={collection} />
      ))}
    </div>
  );
}
