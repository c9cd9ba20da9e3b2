import { useMutation } from '@tanstack/react-query';
import type { JobRow } from '@/server/model/api/cluster-views';
import { sum } from '@/server/model/lists';
import type { Action } from '@/server/model/attempt/states';
import { plural } from '@/server/model/units';
import { actionWords, reach, reportAction } from '../actions/useAction';
import { call } from '../data/api';
import { Button } from '../ui/Button';
import { Confirm } from '../ui/Dialog';
import { capitalise } from '../ui/format';
import { withToast } from '../ui/Toasts';

interface Props {
  rows: JobRow[];
  small?: boolean;
}

function JobAction({ action, rows, small }: Props & { action: Action }) {
  const applying = rows.filter(({ counts }) => reach(action, counts) > 0);
  const allowed = applying.filter(({ forbidden }) => !forbidden[action]);
  const jobs = plural(sum(allowed.map(({ counts }) => reach(action, counts))), 'job');
  const { mutate, isPending } = useMutation({
    mutationFn: () =>
      withToast(`${actionWords[action].doing} ${jobs}…`, async () => {
        const body = { jobs: allowed.map(({ cluster, id, name }) => ({ cluster, id, name })) };
        return reportAction(action, await call(`POST /jobs/${action}`, { body }), 'job');
      }),
  });
  const label = capitalise(action);
  const why = applying[0]?.forbidden[action];
  if (applying.length === 0) return null;
  if (why && allowed.length === 0) {
    // Not disabled, so that the keyboard and a finger can get the reason too.
    const tell = () => void withToast(why, () => Promise.resolve(why));
    return (
      <Button small={small} look="barred" aria-disabled title={why} onClick={tell}>
        {label}
      </Button>
    );
  }
  if (action !== 'kill')
    return (
      <Button small={small} busy={isPending} onClick={() => mutate()}>
        {label}
      </Button>
    );
  return (
    <Confirm
      trigger={
        <Button small={small} look="danger" busy={isPending}>
          Kill
        </Button>
      }
      question={`Kill ${jobs}?`}
      verb={`Kill ${jobs}`}
      onConfirm={() => mutate()}
    >
      {allowed
        .slice(0, 5)
        .map(({ name }) => name)
        .join(', ')}
      {allowed.length > 5 && ' and others'}. The work of any that has started is lost.
    </Confirm>
  );
}

export function JobActions({ label, ...props }: Props & { label: string }) {
  return (
    <div role="group" aria-label={label} className={`flex justify-end ${props.small ? 'gap-1' : 'gap-2'}`}>
      {(['hold', 'kill', 'resume'] as const).map((action) => (
        <JobAction key={action} action={action} {...props} />
      ))}
    </div>
  );
}
