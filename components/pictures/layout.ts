/** Where each picture lies on the sheet. It is the grid's layout, with cells of the pictures' shape. */
import { positionAlong, type VaryingAxis } from '@/server/model/run/coordinates';
import { namingMembers } from '@/server/model/run/naming';
import { shortened } from '@/server/model/text';
import { maxLabelLength } from '../run/grid/labels';
import {
  type Arrangement,
  blocksBetween,
  cellsBetween,
  characterWidth,
  type Layout,
  labelHeight,
  layoutAt,
  originOf,
  type Point,
  roomForLabels,
  rowOf,
  stepFrom,
} from '../run/grid/layout';

export const gap = 6;

/** The least width of a picture, with its gap. */
const widths = { small: 110, medium: 220, large: 420 };
export const sizes = ['fit', 'small', 'medium', 'large'] as const;
type Size = (typeof sizes)[number];

const minFitted = 48;
const maxFitted = 340;

export interface Shape {
  /** Width over height. */
  aspect: number;
  width: number;
}

/** Until a picture has come. */
export const usualShape: Shape = { aspect: 4 / 3, width: 640 };

/** What stands before a value along it. A table's rows go by their columns. */
export const nameOf = ({ axis }: VaryingAxis) =>
  shortened(
    namingMembers(axis)
      .map(({ name }) => name)
      .join(' '),
    maxLabelLength,
  );

/** Along a lone axis, each picture has its name above it, since rows and columns then have none. */
export const captionHeight = ({ down }: Arrangement) => (down ? 0 : labelHeight);

/** `fit` shows the whole of the axis that goes across, if the pictures are then large enough to read. */
export function layOutSheet(arrangement: Arrangement, width: number, size: Size, shape: Shape): Layout {
  const { across, down } = arrangement;
  const labels = down && Math.max(roomForLabels(down), Math.ceil(nameOf(down).length * characterWidth) + 8);
  // On a phone, long labels are broken, so that the pictures keep their room.
  const left = labels ? Math.min(labels, Math.floor(width / 4)) : gap / 2;
  const room = Math.max(1, width - left);
  const isAlone = across.length === 1;
  const fitted = Math.min(isAlone ? 2 * maxFitted : maxFitted, room / across.length);
  // A picture that is small itself can be read at half its size.
  const readable = Math.min(widths.small, Math.max(minFitted, shape.width / 2));
  const least =
    size !== 'fit'
      ? widths[size]
      : fitted >= readable
        ? fitted
        : Math.max(readable, Math.min(1.3 * readable, room / 2));
  const most = Math.max(1, Math.floor(room / least + 1e-9));
  // An axis that must be broken is broken evenly.
  const isEvened = size === 'fit' && down && most < across.length;
  const columns = isEvened ? Math.ceil(across.length / Math.ceil(across.length / most)) : most;
  const columnPitch = Math.floor(columns > across.length || isAlone ? Math.min(least, room) : room / columns);
  const aspect = Math.min(3, Math.max(0.5, shape.aspect));
  const pitch = Math.round((columnPitch - gap) / aspect) + gap + captionHeight(arrangement);
  return layoutAt(pitch, arrangement, width, { columnPitch, left });
}

/** The blocks between two heights, each with those of its rows that lie there. */
export function rowsBetween(layout: Layout, top: number, bottom: number) {
  return [...blocksBetween(layout, top, bottom)].map((block) => {
    const origin = originOf(layout, block);
    const [from, to] = cellsBetween(layout.pitch, origin.y, layout.rows, top, bottom);
    const rows = Array.from({ length: to - from + 1 }, (_, i) => ({
      row: from + i,
      ...rowOf(layout, block, from + i),
    }));
    return { block, origin, rows };
  });
}

/** The next chunk in a direction; the same one at the edge. Where the axis across is broken, it goes on in the next piece. */
export function neighbourOn(layout: Layout, chunk: number, direction: Point): number {
  const { across, spread } = layout;
  const place = spread?.placeOf(chunk) ?? chunk;
  const position = positionAlong(across, place);
  for (let by = direction.x; by !== 0 && position + by >= 0 && position + by < across.length; by += direction.x) {
    const next = spread?.chunkAt(place + by * across.stride) ?? place + by * across.stride;
    if (next) return next;
  }
  return stepFrom(layout, chunk, direction);
}
