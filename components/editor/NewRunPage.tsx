'use client';

import { keepPreviousData, skipToken, useMutation, useQuery } from '@tanstack/react-query';
import { useSearchParams } from 'next/navigation';
import type { ReactNode } from 'react';
import { plural } from '@/server/model/units';
import { call } from '../data/api';
import { useDraft } from '../data/drafts';
import { useClusters } from '../data/runs';
import { newStartKey, useOpenRun } from '../runs/useOpenRun';
import { setParameters } from '../ui/address';
import { Button } from '../ui/Button';
import { Mistake } from '../ui/Form';
import { Page } from '../ui/Page';
import { Tabs } from '../ui/Tabs';
import { useSettled } from '../ui/useSettled';
import { afterStarting, bodyOf, type Draft, firstDraft, type LaunchBody, type Way, ways, withFile } from './draft';
import { OwnWorkForm } from './OwnWorkForm';
import { Plan } from './Plan';
import { Remarks } from './Remarks';
import { RunFileForm } from './RunFileForm';

const titles = { script: 'batch script', lines: 'list of commands', file: 'run file' };

/** `isCurrent`: the plan is of what is typed now, and so may be started. */
function usePlan(way: Way, draft: Draft) {
  const request = { way, body: bodyOf(way, draft) };
  const typed = JSON.stringify(request);
  const lastTyped = useSettled(typed);
  const settled = JSON.parse(lastTyped) as typeof request;
  const { body } = settled;
  const clusters = useClusters().data ?? [];
  const query = useQuery({
    queryKey: ['plan', body, clusters.map(({ connection }) => connection === 'connected')],
    queryFn: body ? async () => ({ way: settled.way, plan: await call('POST /plan', { body }) }) : skipToken,
    placeholderData: keepPreviousData,
    // A script may have been corrected in another window.
    refetchOnWindowFocus: 'always',
  });
  const applies = settled.way === way && request.body !== null;
  const plan = applies && !query.error && query.data?.way === way ? query.data.plan : undefined;
  const isCurrent = plan !== undefined && lastTyped === typed && !query.isPlaceholderData;
  return { plan, error: applies ? query.error : null, body: request.body, isCurrent };
}

export function NewRunPage() {
  const from = useSearchParams().get('from');
  const { fields: draft, change, latest } = useDraft('new run', firstDraft);
  const way = ways.find((one) => one === from) ?? draft.way;
  const { plan, error, body, isCurrent } = usePlan(way, draft);
  const openRun = useOpenRun();
  const start = useMutation({
    async mutationFn(sent: LaunchBody) {
      const key = latest().key ?? newStartKey();
      change({ key });
      await openRun(call('POST /runs', { body: { ...sent, key: `${key}-${way}` } }));
      change(afterStarting(way));
    },
  });
  const onChange = (typed: Partial<Draft>) => change({ way, key: null, ...typed });
  const form = { draft, onChange, error, warnings: plan?.warnings };

  const besidePlan = (fields: ReactNode) => (
    <div className="flex flex-col gap-x-5 gap-y-3 @3xl:grid @3xl:grid-cols-2 @3xl:items-start">
      <div className="flex min-w-0 flex-col gap-3">{fields}</div>
      {plan ? (
        <Plan
          plan={plan}
          onEdit={(file) => {
            onChange({ ...withFile(draft, file), way: 'file', cluster: '' });
            setParameters({ from: 'file' });
          }}
        />
      ) : way === 'file' && error ? (
        <div className="sticky bottom-16 @3xl:top-4 @3xl:bottom-auto">
          <Remarks texts={[error.message]} />
        </div>
      ) : (
        <p className="card p-4 text-muted">
          The plan and the job script appear here once the {titles[way]} is {body ? 'right' : 'chosen'}.
        </p>
      )}
    </div>
  );
  return (
    <Page title="New run">
      <Tabs
        label="What to start"
        titles={titles}
        current={way}
        onChange={(name) => setParameters({ from: name })}
        panels={{
          script: besidePlan(<OwnWorkForm way="script" {...form} />),
          lines: besidePlan(<OwnWorkForm way="lines" {...form} />),
          file: besidePlan(<RunFileForm {...form} />),
        }}
      />
      <div className="bottom-bar sticky bottom-0 z-20 -mx-1 -mb-4 flex flex-col gap-2 border-t bg-page px-1 py-3">
        <Mistake error={start.error} />
        <div className="flex items-center gap-3">
          <Button
            look="primary"
            disabled={!isCurrent}
            // The run's page takes a moment to come.
            busy={start.isPending || start.isSuccess}
            onClick={() => body && start.mutate(body)}
          >
            Start {plan ? plural(plan.chosen, 'chunk') : 'the run'}
          </Button>
          <p className="caption">{plan && `On ${plan.cluster}. `}Nothing is sent before you start it.</p>
        </div>
      </div>
    </Page>
  );
}
