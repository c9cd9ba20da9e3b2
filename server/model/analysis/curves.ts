/** How much is drawn of a run's series, and how they are written as a table. */
import type { PointView } from '../api/series-views';
import { csvLine } from '../text';

export const maxLines = 1000;

/** For all charts that are in view at once. As JSON, that is under a megabyte. */
export const pointBudget = 44_000;

/** Further ones are loaded when they are scrolled to. */
export const chartsInView = 4;

export const pointsPerChart = (charts: number) => Math.floor(pointBudget / Math.min(chartsInView, charts));

const columns = ['chunk', 'attempt', 'name', 'step', 'at', 'value', 'run'] as const;
const columnsOf = (hasSteps: boolean) => (hasSteps ? columns : columns.slice(0, -1));

export const pointsHeader = (hasSteps: boolean) => csvLine(columnsOf(hasSteps));

export const pointsAsCsv = (points: readonly PointView[]) =>
  points.map((point) => csvLine(columnsOf(point.run !== undefined).map((column) => point[column]))).join('');
