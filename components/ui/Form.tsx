import { useMutation } from '@tanstack/react-query';
import { type ChangeEvent, type ComponentProps, type ReactNode, useEffectEvent, useLayoutEffect, useRef } from 'react';
import { useDraft } from '../data/drafts';
import { Button } from './Button';

export function TextField({ label, hint, ...input }: { label: string; hint?: string } & ComponentProps<'input'>) {
  return (
    <label className="flex flex-col gap-1">
      <span className="font-medium wrap-anywhere whitespace-pre-line">{label}</span>
      <input className="field" autoComplete="off" autoCapitalize="none" spellCheck={false} {...input} />
      {hint && <span className="caption">{hint}</span>}
    </label>
  );
}

export function Mistake({ error }: { error: Error | null }) {
  return (
    error && (
      <p role="alert" className="text-danger wrap-anywhere whitespace-pre-wrap">
        {error.message}
      </p>
    )
  );
}

interface FooterProps {
  error?: Error | null;
  /** What the user must see before confirming. */
  notes?: ReactNode;
  children: ReactNode;
}

/** A dialog's buttons, and its error, which stay in view while the rest scrolls. */
export function Footer({ error = null, notes, children }: FooterProps) {
  return (
    <div className="sticky -bottom-5 z-20 -mx-5 -mb-3 flex flex-col gap-2 bg-card px-5 pt-2 pb-3">
      {notes}
      <Mistake error={error} />
      <div className="flex flex-wrap justify-end gap-2">{children}</div>
    </div>
  );
}

interface Props {
  verb: string;
  /** Under this name, what is typed in its named fields is kept until it is sent or cancelled. */
  draft?: string;
  disabled?: boolean;
  /** Gets the fields by name. What it throws is shown, and what was typed stays. */
  onSubmit: (fields: Record<string, string>) => Promise<unknown>;
  onCancel: () => void;
  children: ReactNode;
}

const nothingTyped: Record<string, string> = {};

const isText = (field: unknown): field is HTMLInputElement | HTMLSelectElement =>
  field instanceof HTMLSelectElement || (field instanceof HTMLInputElement && field.type !== 'checkbox');

export function Form({ verb, draft, disabled, onSubmit, onCancel, children }: Props) {
  const form = useRef<HTMLFormElement>(null);
  const { fields, change, discard } = useDraft(draft ?? '', nothingTyped);
  const fillIn = useEffectEvent(() => {
    for (const field of form.current?.elements ?? [])
      if (isText(field)) field.value = fields[field.name] ?? field.value;
  });
  useLayoutEffect(() => fillIn(), []);
  const keep = ({ target }: ChangeEvent) => draft && isText(target) && change({ [target.name]: target.value });
  const cancel = () => {
    discard();
    onCancel();
  };
  // No time in the cache, since a field may hold a password.
  const { mutate, isPending, error } = useMutation({ mutationFn: onSubmit, onSuccess: discard, gcTime: 0 });
  return (
    <form
      ref={form}
      onChange={keep}
      className="flex flex-col gap-3"
      onSubmit={(event) => {
        event.preventDefault();
        mutate(Object.fromEntries(new FormData(event.currentTarget)) as Record<string, string>);
      }}
    >
      {children}
      <Footer error={error}>
        <Button onClick={cancel}>Cancel</Button>
        <Button type="submit" look="primary" disabled={disabled} busy={isPending}>
          {verb}
        </Button>
      </Footer>
    </form>
  );
}
