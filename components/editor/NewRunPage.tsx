'use client';

import { keepPreviousData, skipToken, useMutation, useQuery } from '@tanstack/react-query';
import { useSearchParams } from 'next/navigation';
import { type ReactNode, useMemo, useState } from 'react';
import { plural } from '@/server/model/units';
import { call } from '../data/api';
import { useClusters } from '../data/runs';
import { useOpenRun } from '../runs/useOpenRun';
import { setParameters } from '../ui/address';
import { Button } from '../ui/Button';
import { Mistake } from '../ui/Form';
import { Page } from '../ui/Page';
import { Tabs } from '../ui/Tabs';
import { useSettled } from '../ui/useSettled';
import { bodyOf, type Draft, firstDraft, type LaunchBody, type Way, ways } from './draft';
import { OwnWorkForm } from './OwnWorkForm';
import { Plan } from './Plan';
import { RunFileForm } from './RunFileForm';

const titles = { script: 'batch script', lines: 'list of commands', file: 'run file' };

/** `isCurrent`: the plan is of what is typed now, and so may be started. */
function usePlan(way: Way, draft: Draft) {
  const request = useMemo(() => ({ way, body: bodyOf(way, draft) }), [way, draft]);
  const settled = useSettled(request);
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
  const isCurrent = plan !== undefined && settled === request && !query.isPlaceholderData;
  return { plan, error: applies ? query.error : null, body: request.body, isCurrent };
}

export function NewRunPage() {
  const from = useSearchParams().get('from');
  const way = ways.find((one) => one === from) ?? 'script';
  const [draft, setDraft] = useState(firstDraft);
  const { plan, error, body, isCurrent } = usePlan(way, draft);
  const openRun = useOpenRun();
  const start = useMutation({ mutationFn: (sent: LaunchBody) => openRun(call('POST /runs', { body: sent })) });
  const onChange = (change: Partial<Draft>) => setDraft((before) => ({ ...before, ...change }));
  const form = { draft, onChange, error, warnings: plan?.warnings };

  const besidePlan = (fields: ReactNode) => (
    <div className="grid items-start gap-x-5 gap-y-3 @3xl:grid-cols-2">
      <div className="flex min-w-0 flex-col gap-3">{fields}</div>
      {plan ? (
        <Plan
          plan={plan}
          onEdit={(file) => {
            onChange({ file, cluster: '' });
            setParameters({ from: 'file' });
          }}
        />
      ) : (
        <p className="card p-4 text-muted">
          The plan and the job script appear here once the {titles[way]} is {body ? 'right' : 'chosen'}. Nothing is sent
          before you start it.
        </p>
      )}
    </div>
  );
  const startButton = (
    <Button look="primary" disabled={!isCurrent} busy={start.isPending} onClick={() => body && start.mutate(body)}>
      Start {plan ? plural(plan.chosen, 'chunk') : 'the run'}
    </Button>
  );
  return (
    <Page title="New run" tools={startButton}>
      <Mistake error={start.error} />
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
    </Page>
  );
}
