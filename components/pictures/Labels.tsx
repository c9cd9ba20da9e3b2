import { nameAlong, positionAlong, tickLabel } from '@/server/model/run/coordinates';
import { characterWidth, type Layout, labelHeight, rowOf } from '../run/grid/layout';
import { labelOf } from '../run/grid/paint';
import { gap, nameOf, rowsBetween } from './layout';

interface Props {
  layout: Layout;
  /** The stretch of the layout that is drawn. */
  top: number;
  bottom: number;
  shift: number;
}

/** The values of the axes around each block. Those above it stay in view while it scrolls. */
export function Labels({ layout, top, bottom, shift }: Props) {
  const { across, down, further, left, pitch, columnPitch } = layout;
  if (!down) return null;
  return rowsBetween(layout, top, bottom).map(({ block, origin, rows }) => {
    const { first, count } = rowOf(layout, block, 0);
    const from = Math.max(top, origin.y - layout.top);
    const to = Math.min(bottom, origin.y + layout.rows * pitch - gap);
    const most = Math.floor((columnPitch - 2 * gap) / characterWidth);
    return (
      <div
        key={block}
        aria-hidden
        className="caption absolute whitespace-nowrap"
        style={{
          left: origin.x - left,
          maxWidth: `calc(100% - ${origin.x - left}px)`,
          top: from + shift,
          height: Math.max(0, to - from),
          lineHeight: `${labelHeight}px`,
        }}
      >
        <div className="sticky top-0 z-10 bg-card">
          {further.length > 0 && (
            <p className="flex font-semibold text-ink">
              {/* It gives way to a long title. */}
              <span className="flex-1" style={{ maxWidth: left }} />
              <span className="truncate">{further.map((along) => nameAlong(along, first, 30)).join(' · ')}</span>
            </p>
          )}
          <p className="flex" style={{ paddingLeft: left }}>
            {Array.from({ length: count }, (_, column) => (
              <span
                key={column}
                className="flex justify-center gap-1"
                style={{ width: columnPitch, paddingRight: gap }}
              >
                <span className="truncate">{nameOf(across)}</span>
                <span className="text-ink">
                  {tickLabel(across.axis, positionAlong(across, first + column * across.stride), most)}
                </span>
              </span>
            ))}
          </p>
        </div>
        {rows.map(({ row, first: place }) => (
          <span
            key={row}
            className="absolute flex flex-col items-end justify-center overflow-hidden pr-1.5 text-right whitespace-normal wrap-anywhere"
            style={{ top: origin.y + row * pitch - from, height: pitch - gap, width: left }}
          >
            {nameOf(down)}
            <span className="text-ink">{labelOf(down, place)}</span>
          </span>
        ))}
      </div>
    );
  });
}
