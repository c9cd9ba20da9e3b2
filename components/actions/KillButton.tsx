import { addCounts, startedStates, sumCounts } from '@/server/model/attempt/states';
import { plural } from '@/server/model/units';
import { Button, type ButtonProps } from '../ui/Button';
import { Confirm } from '../ui/Dialog';
import { formatCount } from '../ui/format';
import { mergeCounts, type Target, useAction } from './useAction';

export function KillButton({ target, ...button }: { target: Target } & ButtonProps) {
  const { count, send, isPending } = useAction('kill', target);
  const chunks = plural(count, 'chunk');
  const started = sumCounts(addCounts([target.counts, mergeCounts(target)]), startedStates);
  return (
    <Confirm
      trigger={
        <Button look="danger" disabled={count === 0} busy={isPending} {...button}>
          Kill
        </Button>
      }
      question={`Kill ${chunks} of ${target.run.name}?`}
      verb={`Kill ${chunks}`}
      disabled={count === 0}
      onConfirm={() => send({})}
    >
      {started > 0 ? `${formatCount(started)} already started, and that work is lost. ` : 'Nothing has started yet. '}
      Finished chunks are kept, and killed ones can be resumed.
    </Confirm>
  );
}
