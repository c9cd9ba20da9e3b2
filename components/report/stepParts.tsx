/** Which tabs of a run's page are in its report, and what each is given. */
import type { ReactNode } from 'react';
import type { ReportPart } from '@/server/model/api/report-views';
import type { RunView } from '@/server/model/api/views';
import { TimeSplit } from '../charts/TimeSplit';
import { TimingTab } from '../charts/TimingTab';
import { CurvesTab } from '../curves/CurvesTab';
import { GridTab } from '../run/grid/GridTab';
import type { RunScope } from '../run/scope';
import { type Tab, tabsOf } from '../run/tabs';
import { capitalise } from '../ui/format';
import { contents } from './contents';
import { Pictures } from './Pictures';

const { run: whole, figures, curves, pictures } = contents;

/** Each step then has a timeline of its own, and that of all steps is drawn once. */
const withoutSteps = whole.steps ? { ...whole, steps: undefined } : whole;

type Content = (props: { scope: RunScope }) => ReactNode;

/** The cost is of the whole run. */
type StepPart = Exclude<ReportPart & Tab, 'cost'>;

const parts: Record<StepPart, Content> = {
  grid: ({ scope }) => <GridTab scope={scope} figures={figures[scope.run.id]} />,
  curves: ({ scope, scope: { run } }) => (
    <CurvesTab scope={{ ...scope, run: { ...run, series: { ...run.series, curves: curves[run.id] ?? [] } } }} />
  ),
  pictures: ({ scope }) =>
    pictures.map((one) => one.run === scope.run.id && <Pictures key={one.output} scope={scope} {...one} />),
  timing: ({ scope: { run, grid } }) => (
    <>
      <TimeSplit run={run.id} />
      <TimingTab whole={withoutSteps} run={run} axes={grid.axes} />
    </>
  ),
};

const isPart = (tab: Tab): tab is StepPart => tab in parts;

export const partsOf = (run: RunView) =>
  tabsOf({ whole, run })
    .filter(isPart)
    .map((name) => ({ name, title: capitalise(name), Content: parts[name] }));
