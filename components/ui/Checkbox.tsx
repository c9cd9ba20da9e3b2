import type { ComponentProps } from 'react';

export function Checkbox({ children, ...input }: ComponentProps<'input'>) {
  return (
    <label className="flex cursor-pointer gap-2 self-start wrap-anywhere">
      <input type="checkbox" className="mt-[3px] size-3.5 shrink-0" {...input} />
      <span>{children}</span>
    </label>
  );
}
