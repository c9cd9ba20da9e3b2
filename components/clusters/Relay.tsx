import { useMutation, useQuery } from '@tanstack/react-query';
import { Check, TriangleAlert } from 'lucide-react';
import { useState } from 'react';
import type { ClusterView, RelaySetting } from '@/server/model/api/cluster-views';
import { defaultEverySeconds, describeRelayCost, relayedWork } from '@/server/model/cluster/relay';
import { exactDuration, formatDuration } from '@/server/model/units';
import { call } from '../data/api';
import { keys, refresh } from '../data/client';
import { useJobCheck } from '../data/jobChecks';
import { Button } from '../ui/Button';
import { Choice } from '../ui/Choice';
import { CardPart } from './CardPart';
import type { Reporting } from './useMistake';

/** Seconds between two timer jobs. Null has none. */
type Every = number | null;

const usual = [600, defaultEverySeconds, 3600, 7200, 21_600];

const typed = (every: Every) => (every === null ? 'never' : exactDuration(every));

function Timer({ every, onChange }: { every: Every; onChange: (every: Every) => void }) {
  const choices = [...[...new Set([...usual, every ?? defaultEverySeconds])].sort((a, b) => a - b), null];
  return (
    <Choice
      label="Timer"
      value={typed(every)}
      options={choices.map((one) => [typed(one), one === null ? 'never' : `every ${formatDuration(one)}`])}
      onChange={(value) => onChange(choices.find((one) => typed(one) === value) ?? null)}
    />
  );
}

const whenAway = ({ isPrivate }: ClusterView) => (isPrivate ? 'while chunkwatch is stopped' : 'with the laptop shut');

const purpose = (cluster: ClusterView) => `It keeps ${relayedWork} going ${whenAway(cluster)}.`;

function Terms({ cluster, every }: { cluster: ClusterView; every: Every }) {
  const mayBeBilled = every !== null && !cluster.isPrivate;
  return (
    <div className="flex flex-col gap-1 text-muted">
      <p>{purpose(cluster)}</p>
      <p>
        {describeRelayCost(every)}
        {mayBeBilled && ' If your site bills a minimum time for each job, set the timer to “never”.'}
      </p>
    </div>
  );
}

interface Props {
  cluster: ClusterView;
  reporting: Reporting;
}

function useSave({ cluster: { name }, reporting }: Props) {
  return useMutation({
    mutationFn: (body: RelaySetting) => call('POST /clusters/{name}/relay', { params: { name }, body }),
    // What a run would do with the laptop shut changes with it.
    onSuccess: () => refresh(keys.runs),
    ...reporting,
  });
}

function RelayOn({ every, isDoubted, ...props }: Props & { every: Every; isDoubted: boolean }) {
  const save = useSave(props);
  const status = (
    <>
      <Check aria-hidden size={15} className="text-done" />
      <span className="text-ink">On.</span>
    </>
  );
  const action = (
    <div className="flex items-center gap-2">
      <Timer every={every} onChange={(chosen) => save.mutate({ enabled: true, every: typed(chosen) })} />
      <Button busy={save.isPending} onClick={() => save.mutate({ enabled: false })}>
        Turn off
      </Button>
    </div>
  );
  return (
    <CardPart title="Relay" status={status} action={action}>
      {isDoubted && (
        <p role="alert" className="flex gap-1.5">
          <TriangleAlert aria-hidden size={15} className="mt-0.5 shrink-0 text-held" />
          The test job could not submit from a node. If the relay cannot either, its work waits for chunkwatch.
        </p>
      )}
      <Terms cluster={props.cluster} every={every} />
    </CardPart>
  );
}

function RelayOffer(props: Props) {
  const { name } = props.cluster;
  const save = useSave(props);
  const [chosen, choose] = useState<Every>();
  const kept = useQuery({
    queryKey: ['relay', name],
    queryFn: () => call('GET /clusters/{name}/relay', { params: { name } }),
  });
  if (kept.isPending) return null;
  const keptEvery = kept.data ? kept.data.everySeconds : defaultEverySeconds;
  const every = chosen === undefined ? keptEvery : chosen;
  const turnOn = () => save.mutate({ enabled: true, every: every === keptEvery ? undefined : typed(every) });
  const action = (
    <div className="flex items-center gap-2">
      <Timer every={every} onChange={choose} />
      <Button busy={save.isPending} onClick={turnOn}>
        Turn on
      </Button>
    </div>
  );
  return (
    <CardPart title="Relay" status="Off. It can be turned on." action={action}>
      <Terms cluster={props.cluster} every={every} />
    </CardPart>
  );
}

/** It is offered once a test job has shown that a node may submit. */
export function Relay(props: Props) {
  const { name, relay, isPrivate, scheduler } = props.cluster;
  const check = useJobCheck(name).data;
  const submitting = check?.findings.find((finding) => finding.check === 'submitting');
  // A warning with no setting to try is of a job that did submit, and then left something behind.
  const isRefused = submitting !== undefined && submitting.result !== 'ok' && submitting.setting !== null;
  if (relay) return <RelayOn {...props} every={relay.everySeconds} isDoubted={isRefused} />;
  if (isPrivate || submitting?.result === 'ok') return <RelayOffer {...props} />;
  if (check === undefined || (!check && scheduler === null)) return null;
  const next = submitting
    ? 'Mend what the test job found, and send another.'
    : 'A test job must first show that a node may submit.';
  return (
    <CardPart title="Relay" status={isRefused ? 'Off. A node cannot submit jobs here.' : `Off. ${next}`}>
      <p className="text-muted">
        {isRefused ? `With the laptop shut, submitted jobs go on, but ${relayedWork} wait.` : purpose(props.cluster)}
      </p>
    </CardPart>
  );
}
