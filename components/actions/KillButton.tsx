import { AlertDialog } from 'radix-ui';
import { sumCounts } from '@/server/model/states';
import { plural } from '@/server/model/units';
import { Button, type ButtonProps } from '../ui/Button';
import { formatCount } from '../ui/format';
import { type Target, useAction } from './useAction';

export function KillButton({ target, ...button }: { target: Target } & ButtonProps) {
  const { count, send, isPending } = useAction('kill', target);
  const chunks = plural(count, 'chunk');
  const started = sumCounts(target.counts, ['running', 'suspended', 'finishing']);
  return (
    <AlertDialog.Root>
      <AlertDialog.Trigger asChild>
        <Button look="danger" disabled={count === 0} busy={isPending} {...button}>
          Kill
        </Button>
      </AlertDialog.Trigger>
      <AlertDialog.Portal>
        <AlertDialog.Overlay className="fixed inset-0 z-50 bg-black/40" />
        <AlertDialog.Content className="floating fixed inset-x-4 top-1/4 mx-auto flex max-w-sm flex-col gap-2 p-5">
          <AlertDialog.Title className="text-base font-semibold wrap-anywhere">
            Kill {chunks} of {target.run.name}?
          </AlertDialog.Title>
          <AlertDialog.Description className="text-muted">
            {started > 0
              ? `${formatCount(started)} already started, and that work is lost. `
              : 'Nothing has started yet. '}
            Finished chunks are kept, and killed ones can be resumed.
          </AlertDialog.Description>
          <div className="mt-3 flex justify-end gap-2">
            <AlertDialog.Cancel asChild>
              <Button>Cancel</Button>
            </AlertDialog.Cancel>
            <AlertDialog.Action asChild>
              <Button look="primary" disabled={count === 0} onClick={() => send({})}>
                Kill {chunks}
              </Button>
            </AlertDialog.Action>
          </div>
        </AlertDialog.Content>
      </AlertDialog.Portal>
    </AlertDialog.Root>
  );
}
