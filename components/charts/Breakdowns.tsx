/** Short lists with a bar each: the run's total, its nodes and its stragglers. */
import type { Axis } from '@/server/model/run/axes';
import { chunkName } from '@/server/model/run/coordinates';
import { formatDuration, plural } from '@/server/model/units';
import type { ProfileView } from '@/server/model/api/profile-views';
import { call } from '../data/api';
import { everyRowOf } from '../data/details';
import { openChunk } from '../run/address';
import { type Cap, Section } from '../ui/Section';

interface Row {
  name: string;
  seconds: number | null;
  note?: string;
  chunk?: number;
}

const tableOf = (rows: Row[]) => [
  ['name', 'seconds', 'note'],
  ...rows.map(({ name, seconds, note }) => [name, seconds, note]),
];

function BarList({
  title,
  aside,
  rows,
  cap,
  hasLongNames,
}: {
  title: string;
  aside?: string;
  rows: Row[];
  cap?: Cap;
  hasLongNames?: boolean;
}) {
  const longest = Math.max(...rows.map(({ seconds }) => seconds ?? 0)) || 1;
  return (
    <Section title={title} aside={aside} table={() => tableOf(rows)} cap={cap}>
      <ul
        aria-label={title}
        className="grid grid-cols-[minmax(0,auto)_minmax(3rem,1fr)_auto] items-center gap-x-3 text-xs tabular-nums"
      >
        {rows.map(({ name, seconds, note, chunk }) => (
          <li key={chunk ?? name} className="col-span-3 grid min-h-6 grid-cols-subgrid items-center">
            {chunk ? (
              <button
                type="button"
                title={name}
                className={`min-h-6 text-left hover:underline ${hasLongNames ? 'col-span-3 pt-1.5 wrap-anywhere @3xl:col-span-1 @3xl:pt-0' : 'truncate'}`}
                onClick={() => openChunk(chunk)}
              >
                {name}
              </button>
            ) : (
              <span className="truncate">{name}</span>
            )}
            <span
              aria-hidden
              className={`h-2 rounded-full bg-muted/70 ${hasLongNames ? 'col-span-2 @3xl:col-span-1' : ''}`}
              style={{ width: `${(100 * (seconds ?? 0)) / longest}%` }}
            />
            <span className="col-start-3 text-right whitespace-nowrap">
              {seconds === null ? <span className="text-muted">not measured</span> : formatDuration(seconds)}{' '}
              {note && <span className="text-muted">· {note}</span>}
            </span>
          </li>
        ))}
      </ul>
    </Section>
  );
}

const nodeRows = ({ nodes }: ProfileView) =>
  nodes.map(({ node, median, count, slowest }) => ({
    name: node,
    seconds: median,
    note: plural(count, 'chunk'),
    chunk: slowest,
  }));

const stragglerRows = ({ stragglers, nodes }: ProfileView, axes: Axis[]) =>
  stragglers.map(({ chunk, seconds, times, node, isRunning }) => ({
    name: chunkName(axes, chunk),
    chunk,
    seconds,
    note: `${isRunning ? 'so far, ' : ''}${times.toFixed(1)}×${node && nodes.length > 1 ? ` on ${node}` : ''}`,
  }));

interface Props {
  run: string;
  profile: ProfileView;
  axes: Axis[];
  isStep: boolean;
}

export function Breakdowns({ run, profile, axes, isStep }: Props) {
  const { total, ...parts } = profile.totals;
  function capped(rowsOf: (profile: ProfileView, axes: Axis[]) => Row[], count: number, which: string) {
    const rows = rowsOf(profile, axes);
    const every = async () => tableOf(rowsOf(await call('GET /runs/{id}/profile', everyRowOf(run)), axes));
    return { rows, cap: { shown: rows.length, total: count, which, every } };
  }
  return (
    <>
      <BarList
        title={isStep ? 'The whole step' : 'The whole run'}
        aside={total === null ? undefined : `${formatDuration(total)} in all`}
        rows={Object.entries(parts).map(([name, seconds]) => ({ name: name.replace('Back', ' back'), seconds }))}
      />
      {profile.nodes.length > 0 && (
        <BarList
          title="Time by node"
          aside="median per chunk; a name opens its slowest"
          {...capped(nodeRows, profile.nodeCount, 'nodes: the slowest')}
        />
      )}
      {profile.stragglers.length > 0 && (
        <div className="grid @3xl:col-span-2">
          <BarList
            hasLongNames
            title="Stragglers"
            aside="over twice the median"
            {...capped(stragglerRows, profile.stragglerCount, 'stragglers: the slowest')}
          />
        </div>
      )}
    </>
  );
}
