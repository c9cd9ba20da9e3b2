/** The coordinates along a heat map's sides. */
import { shortened } from '@/server/model/text';
import { characterWidth } from '../run/grid/layout';
import { useWidth } from '../ui/useWidth';
import { labelAlong, type Side } from './plane';

const maxLabel = 19;

const titleOf = ({ name, unit, labels }: Side) => (unit || !labels ? `${name} (${unit ?? 'index'})` : name);

const tickAt = (side: Side, at: number) =>
  shortened(
    labelAlong(side, at).replace(/^-?\d+\.\d{5,}$/, (number) => String(Number(Number(number).toPrecision(6)))),
    maxLabel,
  );

const widthOf = (side: Side) => characterWidth * Math.max(...side.indices.map((_, at) => tickAt(side, at).length));

/** Every 1st, 2nd, 5th, 10th… label, whichever first makes them few enough. Each lies a share of the way along. */
function ticksOf(side: Side, most: number) {
  const count = side.indices.length;
  const step = [1, 2, 5, 10, 20, 50, 100, 200].find((one) => count / one <= most) ?? count;
  return Array.from({ length: Math.ceil(count / step) }, (_, i) => ({
    label: tickAt(side, i * step),
    share: (i * step + 0.5) / count,
  })).filter((_, i) => side.labels?.[i * step] !== null);
}

export function TicksAcross({ side }: { side: Side }) {
  const [measured, width] = useWidth();
  const labelWidth = widthOf(side);
  const edge = labelWidth / 2;
  return (
    <div ref={measured} aria-hidden className="caption col-start-2 -mt-1 whitespace-nowrap tabular-nums">
      <div className="relative h-5">
        {ticksOf(side, width / (1.5 * labelWidth + 16)).map(({ label, share }) => (
          <span key={share}>
            <span className="absolute h-1 border-l border-muted" style={{ left: `${100 * share}%` }} />
            <span
              className="absolute top-1 -translate-x-1/2"
              style={{ left: `clamp(${edge - 16}px, ${100 * share}%, 100% - ${edge - 12}px)` }}
            >
              {label}
            </span>
          </span>
        ))}
      </div>
      <p className="truncate text-center">{titleOf(side)}</p>
    </div>
  );
}

export function TicksDown({ side }: { side: Side }) {
  const [measured, height] = useWidth('clientHeight');
  return (
    <div
      ref={measured}
      aria-hidden
      className="caption relative -mr-1 whitespace-nowrap tabular-nums"
      style={{ width: widthOf(side) + 28 }}
    >
      <p className="absolute h-full rotate-180 truncate text-center [writing-mode:vertical-rl]">{titleOf(side)}</p>
      {ticksOf(side, height / 28).map(({ label, share }) => (
        <span
          key={share}
          className="absolute right-0 flex -translate-y-1/2 items-center gap-0.5 after:w-1 after:border-t after:border-muted"
          style={{ top: `${100 * share}%` }}
        >
          {label}
        </span>
      ))}
    </div>
  );
}
