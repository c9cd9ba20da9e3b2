import { type ReactNode, use } from 'react';
import { type Cell, csvLine } from '@/server/model/text';
import { formatCount } from './format';
import { IsReport } from './Live';
import { SaveCsv } from './SaveCsv';

/** For a chart that may have room for only some of its rows. */
export interface Cap {
  shown: number;
  total: number;
  /** What is counted, and which of them are shown, as in "chunks: the longest of each few neighbours". */
  which: string;
  /** Loads the table of all of them. */
  every: () => Promise<Cell[][]>;
}

interface Props {
  title: string;
  aside?: ReactNode;
  /** Its data, for saving. */
  table?: () => Cell[][];
  cap?: Cap;
  children: ReactNode;
}

export function Section({ title, aside, table, cap, children }: Props) {
  const cut = cap && cap.shown < cap.total ? cap : null;
  const share = cut && `${formatCount(cut.shown)} of ${formatCount(cut.total)}`;
  // A report has no server to ask for the rest, so its file's name says what it holds.
  const isReport = use(IsReport);
  const rows = cut && !isReport ? async () => (await cut.every()).map(csvLine).join('') : table;
  return (
    <section className="card flex min-w-0 flex-col gap-3 p-4">
      <div className="flex flex-wrap items-baseline justify-between gap-x-4">
        <h2 className="font-semibold wrap-anywhere">{title}</h2>
        <div className="caption flex items-center gap-2">
          {aside}
          {rows && <SaveCsv name={cut && isReport ? `${title}, ${share}` : title} table={rows} />}
        </div>
      </div>
      {children}
      {cut && (
        <p className="caption">
          This shows {share} {cut.which}. The CSV has {isReport ? 'only these' : 'them all'}.
        </p>
      )}
    </section>
  );
}
