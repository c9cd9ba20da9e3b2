import dynamic from 'next/dynamic';
import { TimeSplit } from '../charts/TimeSplit';
import { CurvesTab } from '../curves/CurvesTab';
import { CostTab } from '../cost/CostTab';
import { OutputsTab } from '../outputs/OutputsTab';
import { PicturesTab } from '../pictures/PicturesTab';
import { Loading } from '../ui/Placeholder';
import { Tabs } from '../ui/Tabs';
import { changeAddress, openChunk } from './address';
import { EventsTab } from './EventsTab';
import { GridTab } from './grid/GridTab';
import type { RunScope } from './scope';
import { TableTab } from './table/TableTab';
import { type Tab, tabsOf } from './tabs';
import { TreeTab } from './tree/TreeTab';

// Recharts is the largest library here, and the first screen does not need it.
const TimingTab = dynamic(() => import('../charts/TimingTab').then((module) => module.TimingTab), {
  loading: () => <Loading what="the charts" />,
});

export function RunTabs({ scope, tab }: { scope: RunScope; tab: Tab }) {
  const { whole, run, grid, filter } = scope;
  // A new filter starts a list from its top.
  const listKey = `${filter.state} ${filter.cause} ${filter.group}`;
  const shown = tabsOf(scope);
  return (
    <Tabs
      label="Views of the run"
      names={shown}
      // The address keeps a tab that is absent, since another step may have it.
      current={shown.includes(tab) ? tab : 'grid'}
      onChange={(name) => changeAddress({ tab: name })}
      panels={{
        grid: (
          <>
            <GridTab key={run.id} scope={scope} />
            <TimeSplit run={run.id} />
          </>
        ),
        tree: <TreeTab key={listKey} scope={scope} />,
        table: <TableTab key={`${run.id} ${listKey}`} scope={scope} />,
        pictures: <PicturesTab key={run.id} scope={scope} onOpen={openChunk} />,
        curves: <CurvesTab key={run.id} scope={scope} />,
        timing: <TimingTab whole={whole} run={run} axes={grid.axes} />,
        cost: <CostTab run={whole.id} />,
        outputs: <OutputsTab scope={scope} />,
        events: <EventsTab whole={whole} run={run} />,
      }}
    />
  );
}
