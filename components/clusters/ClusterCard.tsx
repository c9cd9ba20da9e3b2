import { useMutation, useQuery } from '@tanstack/react-query';
import Link from 'next/link';
import type { ClusterView } from '@/server/model/api/cluster-views';
import { formatDuration } from '@/server/model/units';
import { call } from '../data/api';
import { Banner } from '../ui/Banner';
import { Button } from '../ui/Button';
import { Confirm } from '../ui/Dialog';
import { Facts } from '../ui/Facts';
import { Mistake } from '../ui/Form';
import { formatCount, formatMoment, formatRoughly } from '../ui/format';
import { useNow } from '../ui/useNow';
import { CardPart } from './CardPart';
import { ConnectionDot, connections } from './ConnectionDot';
import { Findings } from './Findings';
import { LoginButton } from './LoginButton';
import { Relay } from './Relay';
import { TestJob } from './TestJob';
import { isClusterTrouble, useMistake } from './useMistake';

export function ClusterCard({ cluster, onEdit }: { cluster: ClusterView; onEdit: () => void }) {
  const { name, ssh, transport, scheduler, version, slots, polledAt, pollSeconds, problem } = cluster;
  const params = { name };
  const now = useNow();
  const isReady = cluster.connection === 'connected' && scheduler !== null;
  const isAnswering = isReady && !problem;
  const [mistake, reporting] = useMistake();
  // The count arrives with the cluster, over the socket.
  const counting = useQuery({
    queryKey: ['slots', name],
    queryFn: () => call('POST /clusters/{name}/slots', { params }),
    enabled: isReady,
  });
  const refresh = useMutation({
    mutationFn: () => call('POST /clusters/{name}/poll', { params }).then(() => counting.refetch()),
    ...reporting,
  });
  const doctor = useMutation({
    mutationFn: async () => ({
      findings: await call('POST /clusters/{name}/doctor', { params }),
      at: new Date().toISOString(),
    }),
    ...reporting,
  });
  const remove = useMutation({ mutationFn: () => call('POST /clusters/{name}/remove', { params }), ...reporting });
  const isBuiltIn = name === 'local' && !ssh;

  return (
    <section aria-label={name} className="card flex flex-col gap-3 p-4">
      <div className="flex flex-wrap items-center gap-2">
        <ConnectionDot cluster={cluster} />
        <h2 className="text-base font-semibold wrap-anywhere">{name}</h2>
        <span className="mr-auto text-muted">{connections[cluster.connection].word}</span>
        <Link href={`/jobs?cluster=${encodeURIComponent(name)}`} prefetch={false} className="px-1 underline">
          Its jobs
        </Link>
        <div className="flex flex-wrap items-center gap-2">
          <LoginButton cluster={cluster} reporting={reporting} />
          <Button busy={refresh.isPending} onClick={() => refresh.mutate()}>
            Refresh
          </Button>
          <Button busy={doctor.isPending} onClick={() => doctor.mutate()}>
            Check
          </Button>
          {!isBuiltIn && <Button onClick={onEdit}>Edit</Button>}
          {!isBuiltIn && (
            <Confirm
              trigger={<Button look="danger">Remove</Button>}
              question={`Remove ${name}?`}
              verb="Remove it"
              onConfirm={() => remove.mutate()}
            >
              It is taken out of config.yaml. Its jobs and files stay as they are.
            </Confirm>
          )}
        </div>
      </div>
      {problem && <Banner>{problem}</Banner>}
      <Facts
        className="grid-cols-2 @3xl:grid-cols-[1.6fr_1fr_1fr_1.2fr_1fr]"
        facts={{
          Login: ssh ? `${ssh}${transport ? ` (${transport})` : ''}` : 'this machine',
          Scheduler: scheduler && [scheduler, version].join(' '),
          'Free cores': slots && `${formatCount(slots.free)} of ${formatCount(slots.total)}`,
          'Last poll':
            polledAt &&
            `${formatRoughly((now - Date.parse(polledAt)) / 1000)} ago, took ${formatDuration(pollSeconds ?? 0)}`,
          'Calls in the last hour': formatCount(cluster.callsPerHour),
        }}
      />
      <Mistake error={problem && isClusterTrouble(mistake) ? null : mistake} />
      {doctor.data && (
        <CardPart
          title="Checks"
          status={`Checked at ${formatMoment(doctor.data.at, now)}.${isAnswering ? '' : ' The cluster does not answer now, so what was fine may no longer hold.'}`}
        >
          <Findings label="Findings" findings={doctor.data.findings} areOld={!isAnswering} />
        </CardPart>
      )}
      {!isBuiltIn && <TestJob name={name} isAnswering={isAnswering} reporting={reporting} />}
      <Relay cluster={cluster} reporting={reporting} />
    </section>
  );
}
