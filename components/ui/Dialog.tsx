import { AlertDialog, Dialog as Radix } from 'radix-ui';
import { type ReactNode, useState } from 'react';
import { Button } from './Button';

const overlay = 'fixed inset-0 z-50 bg-black/40';
const box = 'floating fixed inset-x-4 mx-auto flex flex-col overflow-y-auto p-5';
const usualHeight = 'top-[12%] max-h-[80dvh] scroll-pb-16';
const fullHeight = 'top-[4%] max-h-[92dvh] scroll-pb-56';
const heading = 'text-base font-semibold wrap-anywhere';

/** What had the keyboard. A menu is gone once it is chosen from, so its button stands for it. */
function focused(): Element | null {
  const menu = document.activeElement?.closest('[role=menu]');
  return menu ? document.getElementById(menu.getAttribute('aria-labelledby') ?? '') : document.activeElement;
}

/** There, Escape closes the list that the editor offers. */
const isCompleting = (target: EventTarget | null) =>
  target instanceof HTMLTextAreaElement && target.hasAttribute('aria-activedescendant');

export function Dialog({
  title,
  wide,
  tall,
  onClose,
  children,
}: {
  title: string;
  wide?: boolean;
  tall?: boolean;
  onClose: () => void;
  children: ReactNode;
}) {
  const [opener] = useState(focused);
  return (
    <Radix.Root open onOpenChange={onClose}>
      <Radix.Portal>
        <Radix.Overlay className={overlay} />
        <Radix.Content
          aria-describedby={undefined}
          className={`${box} gap-3 ${wide ? 'max-w-3xl' : 'max-w-md'} ${tall ? fullHeight : usualHeight}`}
          onEscapeKeyDown={(event) => isCompleting(event.target) && event.preventDefault()}
          onCloseAutoFocus={() => opener instanceof HTMLElement && opener.focus({ preventScroll: true })}
        >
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
        <AlertDialog.Content className={`${box} ${usualHeight} max-w-sm gap-2`}>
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
