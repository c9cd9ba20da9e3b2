import type { ReactNode } from 'react';
import type { Cell } from '@/server/model/text';
import { SaveCsv } from './SaveCsv';

interface Props {
  title: string;
  aside?: ReactNode;
  /** Its data, for saving. */
  table?: () => Cell[][];
  children: ReactNode;
}

export function Section({ title, aside, table, children }: Props) {
  return (
    <section className="card flex min-w-0 flex-col gap-3 p-4">
      <div className="flex flex-wrap items-baseline justify-between gap-x-4">
        <h2 className="font-semibold">{title}</h2>
        <div className="caption flex items-center gap-2">
          {aside}
          {table && <SaveCsv name={title} table={table} />}
        </div>
      </div>
      {children}
    </section>
  );
}
