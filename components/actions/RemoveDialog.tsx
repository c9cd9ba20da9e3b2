import { QueryObserver, queryOptions, useQuery } from '@tanstack/react-query';
import Link from 'next/link';
import { useEffect, useRef, useState } from 'react';
import type { RunView } from '@/server/model/api/views';
import { startedStates, sumCounts } from '@/server/model/attempt/states';
import { plural } from '@/server/model/units';
import { call } from '../data/api';
import { keys, queryClient } from '../data/client';
import { useGo } from '../shell/ServerDown';
import { Banner } from '../ui/Banner';
import { Checkbox } from '../ui/Checkbox';
import { Dialog } from '../ui/Dialog';
import { Form, Mistake } from '../ui/Form';

const obstaclesOf = (id: string, files: boolean) =>
  queryOptions({
    queryKey: [...keys.details(id), 'obstacles', files],
    queryFn: () => call('GET /runs/{id}/obstacles', { params: { id }, query: { files: files ? 'true' : 'false' } }),
  });

const lossesOf = (id: string) =>
  queryOptions({ queryKey: ['losses', id], queryFn: () => call('GET /runs/{id}/losses', { params: { id } }) });

/** Gives a function that waits until the run's jobs are gone. It never answers once the dialog is closed. */
function useJobsGone(id: string, files: boolean) {
  const stop = useRef<(() => void) | null>(null);
  useEffect(() => () => stop.current?.(), []);
  return () =>
    new Promise<void>((resolve) => {
      const observer = new QueryObserver(queryClient, { ...obstaclesOf(id, files), refetchOnMount: 'always' });
      stop.current = observer.subscribe(({ data }) => data?.isActive === false && resolve());
    });
}

export function RemoveDialog({ run, onClose }: { run: RunView; onClose: () => void }) {
  const { id, counts } = run;
  const go = useGo();
  const [files, setFiles] = useState(false);
  const [isKilled, setKilled] = useState(false);
  const obstacles = useQuery(obstaclesOf(id, files));
  const { isActive, isMerging, follower } = obstacles.data ?? {};
  const isFree = obstacles.data !== undefined && !isActive && !isMerging && !follower;
  const query = useQuery({ ...lossesOf(id), enabled: files && isFree });
  const losses = (files && isFree && query.data) || [];
  const jobsGone = useJobsGone(id, files);

  async function remove() {
    if (isActive) {
      await call('POST /runs/{id}/kill', { params: { id } });
      setKilled(true);
      await jobsGone();
    }
    // What would be lost is known only once the jobs are gone, and the user must have seen it.
    if (files && (await queryClient.fetchQuery(lossesOf(id))).length > losses.length) return;
    const discard = losses.some(({ needsDiscard }) => needsDiscard);
    await call('POST /runs/{id}/remove', { params: { id }, body: { files, discard } });
    go('/');
  }

  const started = sumCounts(counts, startedStates);
  const verb = isActive ? 'Kill and remove' : losses.length > 0 ? 'Remove, and lose them' : 'Remove';
  return (
    <Dialog title={`Remove ${run.name}?`} onClose={onClose}>
      <Form verb={verb} disabled={!obstacles.data || isMerging || !!follower} onCancel={onClose} onSubmit={remove}>
        <p className="text-muted">
          It leaves the dashboard, with its history. Merged results stay.
          {isFree && run.state === 'running' && ' Its jobs go on.'}
        </p>
        {isActive && (
          <Banner>
            {isKilled
              ? `Waiting for ${run.cluster} to confirm that its jobs are gone. If you cancel, the run stays, killed.`
              : `It is still active, so its jobs are killed first.${started > 0 ? ` The work on ${plural(started, 'started chunk')} is lost.` : ''}`}
          </Banner>
        )}
        {isMerging && <Banner>Its outputs are being merged. It can be removed once that has ended.</Banner>}
        {follower && (
          <Banner>
            <Link href={`/runs/${follower.id}`} prefetch={false} className="underline">
              {follower.name}
            </Link>{' '}
            waits for it. Kill that run first.
          </Banner>
        )}
        {run.can.includes('remove-files') && (
          <Checkbox checked={files} disabled={isKilled && isActive} onChange={({ target }) => setFiles(target.checked)}>
            Also delete its fetched chunks, and {run.folder} on {run.cluster}
          </Checkbox>
        )}
        {query.isLoading && <p className="caption">Checking what would be lost…</p>}
        <Mistake error={obstacles.error ?? (files ? query.error : null)} />
        {losses.map(({ text }) => (
          <Banner key={text}>{text}</Banner>
        ))}
      </Form>
    </Dialog>
  );
}
