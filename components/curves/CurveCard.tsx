import { Maximize2, Minimize2 } from 'lucide-react';
import { use, useMemo, useState } from 'react';
import { maxLines } from '@/server/model/analysis/curves';
import type { CurveView, Line } from '@/server/model/api/series-views';
import { stateOfCell } from '@/server/model/attempt/states';
import { plural } from '@/server/model/units';
import { SkipButton } from '../actions/SkipButtons';
import { type CurveQuery, curveAsCsv, useCurve } from '../data/curves';
import { isShown } from '../run/filter';
import { type RunScope, targetOf } from '../run/scope';
import { OddMark } from '../states/OddMark';
import { setParameters } from '../ui/address';
import { Button, IconButton } from '../ui/Button';
import { formatCount } from '../ui/format';
import { IsReport, Live } from '../ui/Live';
import { Placeholder, Unloaded } from '../ui/Placeholder';
import { SaveCsv } from '../ui/SaveCsv';
import { useInView } from '../ui/useInView';
import { useWidth } from '../ui/useWidth';
import type { Colouring } from './colours';
import { Plot, type Pointing } from './Plot';
import { heightFor, type Range, rangeOf } from './scale';

interface Look {
  colouring: Colouring;
  isLog: boolean;
  pointing: Pointing;
}

interface Props extends Look {
  scope: RunScope;
  name: string;
  points: number;
  /** Among the first few, which need not wait to be seen. */
  isFirst: boolean;
  /** Null where it is the only one. */
  isEnlarged: boolean | null;
}

/** The page leaves out lines by itself. Only where it does not get all of them must the server know the filter. */
function filterFor({ run, filter: { state, cause } }: RunScope): Pick<CurveQuery, 'state' | 'cause'> {
  return state && (run.total > maxLines || state === 'skipped') ? { state, ...(cause && { cause }) } : {};
}

function NotFinite({ scope, lines }: { scope: RunScope; lines: readonly Line[] }) {
  const chunks = lines.flatMap(({ chunk, values }) => (typeof values.at(-1) === 'number' ? [] : chunk));
  if (chunks.length === 0) return null;
  const running = chunks.filter((chunk) => stateOfCell(scope.grid.cells[chunk - 1] ?? 0) === 'running');
  return (
    <p className="flex flex-wrap items-center gap-2 text-xs">
      <span className="flex items-center gap-1.5 font-medium">
        <OddMark />
        {plural(chunks.length, 'line')} {chunks.length > 1 ? 'end' : 'ends'} in NaN or infinity
        {running.length > 0 && `, ${formatCount(running.length)} still running`}.
      </span>
      <Live>
        <Button small onClick={() => scope.select(chunks)}>
          Select
        </Button>
        {running.length > 0 && <SkipButton small target={targetOf(scope, running)} />}
      </Live>
    </p>
  );
}

function remarksOn({ lines, total, isThinned, problem }: CurveView, range: Range): string {
  return [
    problem && `The newest points may be missing. ${problem}`,
    lines.length < total &&
      `${formatCount(lines.length)} of ${plural(total, 'line')}: those that run or are not finite first, then an even spread.`,
    isThinned && 'Thinned to the highest and lowest point of each stretch.',
    range.hasNonPositive && 'Values of 0 or less are below the scale.',
  ]
    .filter(Boolean)
    .join(' ');
}

function Chart({ scope, name, curve, isLog, ...look }: Look & Pick<Props, 'scope' | 'name'> & { curve: CurveView }) {
  const [measured, width] = useWidth();
  const [isWhole, setWhole] = useState(false);
  // Without a filter, a chunk's change of state is no reason to draw again.
  const shown = scope.filter.state ? scope.shown : null;
  const lines = useMemo(() => curve.lines.filter(({ chunk }) => !shown || isShown(shown, chunk)), [curve, shown]);
  const range = useMemo(() => rangeOf(lines, isLog, isWhole), [lines, isLog, isWhole]);
  if (lines.length === 0) {
    return (
      <Placeholder title="No lines">
        {shown ? 'None of the chunks that are shown has one. Choose Show all.' : 'They come as the chunks run.'}
      </Placeholder>
    );
  }
  return (
    <>
      <div ref={measured} style={{ height: heightFor(width) }}>
        {width > 0 && (
          <Plot
            scope={scope}
            name={name}
            lines={lines}
            range={range}
            width={width}
            height={heightFor(width)}
            {...look}
          />
        )}
      </div>
      <NotFinite scope={scope} lines={lines} />
      <p className="caption empty:hidden">
        {range.farOut > 0 && (
          <>
            {!isWhole && `${plural(range.farOut, 'line')} ${range.farOut > 1 ? 'leave' : 'leaves'} the scale. `}
            <button type="button" className="mr-1 text-ink underline" onClick={() => setWhole(!isWhole)}>
              {isWhole ? 'Fit the usual lines.' : 'Fit all.'}
            </button>
          </>
        )}
        {remarksOn(curve, range)}
      </p>
    </>
  );
}

export function CurveCard({ points, isFirst, isEnlarged, ...chart }: Props) {
  const { scope, name } = chart;
  const isReport = use(IsReport);
  const [watched, isInView] = useInView(isFirst);
  const query = useCurve(scope.run.id, { name, points, ...(!isReport && filterFor(scope)) }, isInView || isReport);
  return (
    <section
      ref={watched}
      aria-label={name}
      className="card flex min-w-0 break-inside-avoid flex-col gap-1.5 px-4 py-3"
    >
      <div className="flex min-h-7 items-center gap-1">
        <h2 className="mr-auto min-w-0 font-semibold wrap-anywhere">{name}</h2>
        <Live>
          <SaveCsv name={name} table={() => curveAsCsv(scope.run.id, name)} />
          {isEnlarged !== null && (
            <IconButton
              icon={isEnlarged ? Minimize2 : Maximize2}
              label={isEnlarged ? 'Show all curves' : `Enlarge ${name}`}
              onClick={() => setParameters({ curve: isEnlarged ? null : name }, true)}
            />
          )}
        </Live>
      </div>
      {query.data ? (
        <Chart curve={query.data} {...chart} />
      ) : (
        <div className="min-h-60">
          <Unloaded what="the curves" query={query} />
        </div>
      )}
    </section>
  );
}
