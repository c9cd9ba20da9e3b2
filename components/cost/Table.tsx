import type { ReactNode } from 'react';
import { Unknown } from '../ui/text';

interface Props {
  label: string;
  /** Its columns have one width, so that they line up with those of the table below. */
  isEven?: boolean;
  /** The first is over the rows' names. */
  columns: string[];
  rows: { name: ReactNode; key: string; cells: ReactNode[]; bar?: ReactNode }[];
}

/** Names at the left, figures at the right, and a bar for each row where there is room. */
export function Table({ label, isEven, columns: [first, ...others], rows }: Props) {
  const barLook = rows.some(({ bar }) => Boolean(bar)) ? 'hidden w-1/4 pl-6 @xl:table-cell' : 'hidden';
  return (
    <table aria-label={label} className={`w-full tabular-nums ${isEven ? '@xl:table-fixed' : ''}`}>
      <thead>
        <tr className="caption align-bottom *:pb-1.5">
          <th scope="col">{first}</th>
          {others.map((column) => (
            <th key={column} scope="col" className="pl-3 text-right">
              {column}
            </th>
          ))}
          <td className={barLook} />
        </tr>
      </thead>
      <tbody>
        {rows.map(({ name, key, cells, bar }) => (
          <tr key={key} className="h-8 border-t">
            <th scope="row" className="py-1 wrap-anywhere">
              {name}
            </th>
            {others.map((column, i) => (
              <td key={column} className="pl-3 text-right @xl:whitespace-nowrap">
                {cells[i] ?? <Unknown />}
              </td>
            ))}
            <td className={barLook}>{bar}</td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}
