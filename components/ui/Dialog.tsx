import { AlertDialog, Dialog as Radix } from 'radix-ui';
import type { ReactNode } from 'react';
import { Button } from './Button';

const overlay = 'fixed inset-0 z-50 bg-black/40';
const box = 'floating fixed inset-x-4 top-[12%] mx-auto flex max-h-[80dvh] flex-col overflow-y-auto p-5';
const heading = 'text-base font-semibold wrap-anywhere';

export function Dialog({
  title,
  wide,
  onClose,
  children,
}: {
  title: string;
  wide?: boolean;
  onClose: () => void;
  children: ReactNode;
}) {
  return (
    <Radix.Root open onOpenChange={onClose}>
      <Radix.Portal>
        <Radix.Overlay className={overlay} />
        <Radix.Content aria-describedby={undefined} className={`${box} gap-3 ${wide ? 'max-w-3xl' : 'max-w-md'}`}>
          <Radix.Title className={heading}>{title}</Radix.Title>
          {children}
        </Radix.Content>
      </Radix.Portal>
    </Radix.Root>
  );
}

interface ConfirmProps {
  trigger: ReactNode;
  question: string;
  verb: string;
  disabled?: boolean;
  onConfirm: () => void;
  children: ReactNode;
}

/** Asks once before something that cannot be undone. */
export function Confirm({ trigger, question, verb, disabled, onConfirm, children }: ConfirmProps) {
  return (
    <AlertDialog.Root>
      <AlertDialog.Trigger asChild>{trigger}</AlertDialog.Trigger>
      <AlertDialog.Portal>
        <AlertDialog.Overlay className={overlay} />
        <AlertDialog.Content className={`${box} max-w-sm gap-2`}>
          <AlertDialog.Title className={heading}>{question}</AlertDialog.Title>
          <AlertDialog.Description className="text-muted">{children}</AlertDialog.Description>
          <div className="mt-3 flex justify-end gap-2">
            <AlertDialog.Cancel asChild>
              <Button>Cancel</Button>
            </AlertDialog.Cancel>
            <AlertDialog.Action asChild>
              <Button look="primary" disabled={disabled} onClick={onConfirm}>
                {verb}
              </Button>
            </AlertDialog.Action>
          </div>
        </AlertDialog.Content>
      </AlertDialog.Portal>
    </AlertDialog.Root>
  );
}
