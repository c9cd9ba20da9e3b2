/** A run's values may be 100,000 commands. They give way, first to their telling words and then to their numbers. */
import type { GridView } from '../../model/api/views';
import { sum } from '../../model/lists';
import { type Axis, axisLength, membersOf, type PlainAxis } from '../../model/run/axes';
import { briefLabel } from '../../model/run/brief';
import { axesOfSnapshot, snapshotOfAxes } from '../../model/run/naming';
import { isSparse } from '../../model/run/sparse';
import { bytesOf, type Draft } from './draft';

/** Shorter ones would no longer tell commands or paths apart. No page shows longer ones. */
const minLength = 40;
const maxLength = 120;

function shortenedTo(most: number, axis: PlainAxis, draft: Draft): PlainAxis {
  if (axis.kind !== 'values') return axis;
  // Masked first, since half a secret is not known for one.
  const whole = draft.masked(axis);
  return { ...whole, values: whole.values.map((_, position) => briefLabel(whole, position, most)) };
}

function fitted(axis: Axis, room: number, draft: Draft): { axis: Axis; cut?: string } {
  if (bytesOf(axis) <= room) return { axis };
  const count = axisLength(axis);
  const values = `The ${count.toLocaleString('en')} values of ${axis.name}`;
  const most = Math.min(maxLength, Math.floor((0.8 * room) / count / membersOf(axis).length));
  // The values of a sparse axis are also its chunks' places, so two of them must not become one.
  if (most >= minLength && !isSparse(axis)) {
    const short = (member: PlainAxis) => shortenedTo(most, member, draft);
    const brief =
      axis.kind === 'joined' ? { ...axis, members: axis.members.map(short) as typeof axis.members } : short(axis);
    if (bytesOf(brief) <= room) return { axis: brief, cut: `${values} are cut to ${most} characters.` };
  }
  // "year 3" would pass for a value.
  const name = `${isSparse(axis) ? 'job' : axis.name} no.`;
  const what = isSparse(axis) ? `The names of the ${count.toLocaleString('en')} jobs` : values;
  return {
    axis: { kind: 'count', name, count, growth: axis.growth },
    cut: `${what} would take too much room, so each goes by its place in the list.`,
  };
}

/** The grid with labels of about `room` bytes at most, and what that took. */
export function withLabelsIn(room: number, grid: GridView, draft: Draft): { grid: GridView; cuts: string[] } {
  const axes = axesOfSnapshot(grid);
  const sizes = axes.map(bytesOf);
  if (sum(sizes) <= room) return { grid, cuts: [] };
  const small = sizes.filter((size) => size <= room / axes.length);
  const share = (room - sum(small)) / (axes.length - small.length);
  const fits = axes.map((axis) => fitted(axis, share, draft));
  return {
    grid: { ...grid, ...snapshotOfAxes(fits.map(({ axis }) => axis)) },
    cuts: fits.flatMap(({ cut }) => cut ?? []),
  };
}
