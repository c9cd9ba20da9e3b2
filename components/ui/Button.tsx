import { LoaderCircle, type LucideIcon } from 'lucide-react';
import type { ComponentProps } from 'react';

const looks = {
  plain: 'border bg-card text-ink enabled:hover:bg-wash',
  primary: 'bg-ink text-card enabled:hover:opacity-85',
  danger: 'border bg-card text-danger enabled:hover:bg-wash',
  barred: 'cursor-not-allowed! border border-dashed text-muted',
  quiet: 'text-muted enabled:hover:bg-wash enabled:hover:text-ink',
};

export interface ButtonProps extends ComponentProps<'button'> {
  look?: keyof typeof looks;
  small?: boolean;
  busy?: boolean;
}

const base =
  'inline-flex shrink-0 items-center justify-center gap-1.5 rounded-md font-medium whitespace-nowrap disabled:opacity-45';

export function Button({ look = 'plain', small, busy, disabled, children, ...rest }: ButtonProps) {
  return (
    <button
      type="button"
      disabled={disabled || busy}
      className={`${base} ${looks[look]} ${small ? 'h-6 px-2 text-xs' : 'h-8 px-2 sm:px-3'}`}
      {...rest}
    >
      {busy && <Spinner />}
      {children}
    </button>
  );
}

interface IconButtonProps extends ComponentProps<'button'> {
  icon: LucideIcon;
  label: string;
}

export function IconButton({ icon: Icon, label, ...rest }: IconButtonProps) {
  return (
    <button type="button" aria-label={label} title={label} className={`${base} ${looks.quiet} size-7`} {...rest}>
      <Icon aria-hidden size={15} />
    </button>
  );
}

export function Spinner() {
  return <LoaderCircle aria-hidden size={14} className="shrink-0 motion-safe:animate-[spin_1s_steps(12)_infinite]" />;
}
