import { useMutation } from '@tanstack/react-query';
import type { JobSelection, SelectionView } from '@/server/model/api/job-page';
import type { Verb } from '@/server/model/attempt/states';
import { plural } from '@/server/model/units';
import { actionWords, reportAction } from '../actions/report';
import { openRunAgain } from '../actions/RunAgain';
import { reach } from '../actions/useAction';
import { call } from '../data/api';
import { Button } from '../ui/Button';
import { Confirm } from '../ui/Dialog';
import { toastError, withToast } from '../ui/Toasts';

interface Props {
  target: SelectionView & { jobs: JobSelection };
  small?: boolean;
}

function AgainButton({ target: { jobs }, small }: Props) {
  const open = () =>
    openRunAgain({
      key: JSON.stringify(jobs),
      noun: 'job',
      plan: (choice) => call('POST /jobs/again', { body: { ...choice, jobs } }),
      send: (request) => call('POST /jobs/resume', { body: { ...request, jobs } }),
    });
  return (
    <Button small={small} onClick={open}>
      Run again…
    </Button>
  );
}

function OrderButton({ action, target, small }: Props & { action: 'hold' | 'release' | 'kill' }) {
  const jobs = plural(reach(action, target.counts), 'job');
  const { label, doing } = actionWords[action];
  const { mutate, isPending } = useMutation({
    mutationFn: () =>
      withToast(`${doing} ${jobs}…`, async () => {
        const body = { jobs: target.jobs };
        return reportAction(action, await call(`POST /jobs/${action}`, { body }), 'job');
      }),
  });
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
      {target.names.join(', ')}. The work of any that has started is lost.
    </Confirm>
  );
}

function JobAction({ action, ...props }: Props & { action: Exclude<Verb, 'resume'> }) {
  const { counts, forbidden } = props.target;
  const why = forbidden[action];
  if (reach(action, counts) === 0) return null;
  if (!why) return action === 'again' ? <AgainButton {...props} /> : <OrderButton action={action} {...props} />;
  // Not disabled, so that the keyboard and a finger can get the reason too.
  return (
    <Button small={props.small} look="barred" aria-disabled title={why} onClick={() => toastError(why)}>
      {actionWords[action].label}
    </Button>
  );
}

const orders = ['hold', 'release', 'kill'] as const;

export function JobActions({ label, isRelay, ...props }: Props & { label: string; isRelay?: boolean }) {
  return (
    <div role="group" aria-label={label} className={`flex flex-wrap justify-end ${props.small ? 'gap-1' : 'gap-2'}`}>
      {(isRelay ? orders : ([...orders, 'again'] as const)).map((action) => (
        <JobAction key={action} action={action} {...props} />
      ))}
    </div>
  );
}
