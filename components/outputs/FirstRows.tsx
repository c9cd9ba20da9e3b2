export function FirstRows({ label, rows: [header = [], ...rows] }: { label: string; rows: string[][] }) {
  return (
    <div role="region" aria-label={label} tabIndex={0} className="overflow-x-auto">
      <table className="text-xs whitespace-nowrap tabular-nums [&_:is(td,th)]:py-1 [&_:is(td,th)]:pr-6">
        <thead className="border-b text-muted">
          <tr>
            {header.map((name, i) => (
              <th key={i}>{name}</th>
            ))}
          </tr>
        </thead>
        <tbody className="divide-y">
          {rows.map((row, i) => (
            <tr key={i}>
              {row.map((cell, j) => (
                <td key={j}>{cell}</td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}
