import dynamic from 'next/dynamic';
import { TimeSplit } from '../charts/TimeSplit';
import { OutputsTab } from '../outputs/OutputsTab';
import { Loading } from '../ui/Placeholder';
import { Tabs } from '../ui/Tabs';
import { changeAddress, type Tab } from './address';
import { EventsTab } from './EventsTab';
import { GridTab } from './grid/GridTab';
import type { RunScope } from './scope';
import { TableTab } from './table/TableTab';
import { TreeTab } from './tree/TreeTab';

// Recharts is the largest library here, and the first screen does not need it.
const TimingTab = dynamic(() => import('../charts/TimingTab').then((module) => module.TimingTab), {
  loading: () => <Loading what="the charts" />,
});

export function RunTabs({ scope, tab }: { scope: RunScope; tab: Tab }) {
  const { whole, run, grid, filter } = scope;
  // A new filter starts a list from its top.
  const listKey = `${filter.state} ${filter.cause}`;
  return (
    <Tabs
      label="Views of the run"
      current={tab}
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
        timing: <TimingTab whole={whole} run={run} axes={grid.axes} />,
        outputs: <OutputsTab scope={scope} />,
        events: <EventsTab whole={whole} run={run} />,
      }}
    />
  );
}
