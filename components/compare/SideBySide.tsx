import type { ProfileView } from '@/server/model/api/profile-views';
import type { RunView } from '@/server/model/api/views';
import { formatAmong, formatOf } from '../run/figures';
import { OddMark } from '../states/OddMark';
import { formatCount } from '../ui/format';
import { Section } from '../ui/Section';
import { Figure } from '../ui/text';

export interface Compared {
  run: RunView;
  profile: ProfileView;
}

export function SideBySide({ compared }: { compared: Compared[] }) {
  const rowsOf = (kind: 'phases' | 'metrics') =>
    [
      ...new Set(
        compared.flatMap(({ profile }) =>
          Object.keys(kind === 'phases' ? profile.phases : { ...profile.metrics, ...profile.notFinite }),
        ),
      ),
    ].map((name) => {
      const values = compared.map(({ profile }) => profile[kind][name]?.median);
      const format = formatAmong(
        kind === 'phases' ? 'duration' : `metric:${name}`,
        values.flatMap((value) => value ?? []),
      );
      return { name, kind, format, values };
    });
  const total = {
    name: 'the whole run',
    kind: 'phases',
    format: formatOf('duration'),
    values: compared.map(({ profile }) => profile.totals.total ?? undefined),
  };
  const rows = [...rowsOf('phases'), ...rowsOf('metrics'), total];
  const leftOut = (kind: string, name: string, i: number) =>
    kind === 'metrics' ? (compared[i]?.profile.notFinite[name] ?? 0) : 0;
  const table = () => [
    ['figure', ...compared.map(({ run }) => `${run.name} ${run.id}`)],
    ...rows.map(({ name, kind, values }) => [kind === 'phases' ? `${name} (s)` : name, ...values]),
  ];
  return (
    <Section
      title="Side by side"
      aside={`median per chunk${compared.length > 1 ? ", and its ratio to the first run's" : ''}`}
      table={table}
    >
      <div role="region" aria-label="Runs side by side" tabIndex={0} className="overflow-x-auto">
        <table className="w-full whitespace-nowrap tabular-nums">
          <thead>
            <tr className="caption *:pb-1.5">
              <th scope="col" className="sticky left-0 bg-card">
                Figure
              </th>
              {compared.map(({ run }) => (
                <th key={run.id} scope="col" className="min-w-28 pl-4 text-right whitespace-normal wrap-anywhere">
                  {run.name} · {run.id}
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            {rows.map(({ name, kind, format, values }) => (
              <tr key={kind + name} className="h-8 border-t">
                <th scope="row" className="sticky left-0 min-w-20 bg-card pr-2 whitespace-normal wrap-anywhere">
                  {name}
                </th>
                {values.map((value, i) => (
                  <td key={i} className="pl-4 text-right">
                    {leftOut(kind, name, i) > 0 && (
                      <span className="caption mr-3 inline-flex items-center gap-1 align-middle">
                        <OddMark />
                        without {formatCount(leftOut(kind, name, i))} NaN or infinite
                      </span>
                    )}
                    <Figure value={value} format={format} />
                    {i > 0 && value && values[0] ? (
                      <span className="caption ml-1"> {(value / values[0]).toFixed(2)}×</span>
                    ) : null}
                  </td>
                ))}
              </tr>
            ))}
          </tbody>
        </table>
      </div>
    </Section>
  );
}
