import { pointsPerChart } from '../../model/analysis/curves';
import type { CurveView } from '../../model/api/series-views';
import type { RunView } from '../../model/api/views';
import { about, bytesOf, type Draft } from './draft';

const route = 'GET /runs/{id}/curve';
/** A thousand lines of fewer points would lose their shapes. */
const minPoints = 11_000;

/** The finest that takes at most `room` bytes, or else the coarsest. */
async function thinned(draft: Draft, step: RunView, name: string, room: number): Promise<CurveView> {
  for (let points = pointsPerChart(step.series.curves.length); ; points = Math.floor(points / 2)) {
    const { result } = await draft.ask(route, { ...about(step), query: { name, points } });
    if (points / 2 < minPoints || bytesOf(result) <= room) return result;
  }
}

/** Gives the names that had room. Each chart says by itself how it was thinned. */
export async function addCurves(draft: Draft, step: RunView, room: number): Promise<string[]> {
  const names = step.series.curves;
  const fitting: { name: string; result: CurveView }[] = [];
  let left = room;
  for (const name of names) {
    const result = await thinned(draft, step, name, left / (names.length - fitting.length));
    left -= bytesOf(result);
    if (left < 0) break;
    fitting.push({ name, result });
  }
  // The page asks by the number of charts that it has.
  const points = pointsPerChart(fitting.length);
  draft.keep(
    fitting.map(({ name, result }) => ({
      path: draft.pathOf(route, { ...about(step), query: { name, points } }),
      result,
    })),
  );
  if (fitting.length === 0 && names.length > 0) draft.leaveOut(step, 'curves');
  else if (fitting.length < names.length)
    draft.cut(step, 'curves', `The first ${fitting.length} of ${names.length} charts.`);
  return draft.masked(fitting.map(({ name }) => name));
}
