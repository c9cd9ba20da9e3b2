import { useMutation } from '@tanstack/react-query';
import type { ComponentProps, ReactNode } from 'react';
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
    <div className="sticky -bottom-5 -mx-5 -mb-3 flex flex-col gap-2 bg-card px-5 pt-2 pb-3">
      {notes}
      <Mistake error={error} />
      <div className="flex justify-end gap-2">{children}</div>
    </div>
  );
}

interface Props {
  verb: string;
  /** Gets the fields by name. What it throws is shown, and what was typed stays. */
  onSubmit: (fields: Record<string, string>) => Promise<unknown>;
  onCancel: () => void;
  children: ReactNode;
}

export function Form({ verb, onSubmit, onCancel, children }: Props) {
  // No time in the cache, since a field may hold a password.
  const { mutate, isPending, error } = useMutation({ mutationFn: onSubmit, gcTime: 0 });
  return (
    <form
      className="flex flex-col gap-3"
      onSubmit={(event) => {
        event.preventDefault();
        mutate(Object.fromEntries(new FormData(event.currentTarget)) as Record<string, string>);
      }}
    >
      {children}
      <Footer error={error}>
        <Button onClick={onCancel}>Cancel</Button>
        <Button type="submit" look="primary" busy={isPending}>
          {verb}
        </Button>
      </Footer>
    </form>
  );
}
