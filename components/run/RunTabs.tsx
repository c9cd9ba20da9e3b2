import dynamic from 'next/dynamic';
import { TimeSplit } from '../charts/TimeSplit';
import { Loading } from '../ui/Placeholder';
import { Tabs } from '../ui/Tabs';
import { changeAddress, openChunk } from './address';
import { GridTab } from './grid/GridTab';
import type * as laterParts from './laterParts';
import type { RunScope } from './scope';
import { type Tab, tabsOf } from './tabs';

// Recharts is the largest library here, and the first screen does not need it.
const TimingTab = dynamic(() => import('../charts/TimingTab').then((module) => module.TimingTab), {
  loading: () => <Loading what="the charts" />,
});

const loading = <Loading what="this tab" />;

export function RunTabs({ scope, tab, later }: { scope: RunScope; tab: Tab; later?: typeof laterParts }) {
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
        tree: later ? <later.TreeTab key={listKey} scope={scope} /> : loading,
        table: later ? <later.TableTab key={`${run.id} ${listKey}`} scope={scope} /> : loading,
        pictures: later ? <later.PicturesTab key={run.id} scope={scope} onOpen={openChunk} /> : loading,
        curves: later ? <later.CurvesTab key={run.id} scope={scope} /> : loading,
        timing: <TimingTab whole={whole} run={run} axes={grid.axes} />,
        cost: later ? <later.CostTab run={whole.id} /> : loading,
        outputs: later ? <later.OutputsTab scope={scope} /> : loading,
        events: later ? <later.EventsTab whole={whole} run={run} /> : loading,
      }}
    />
  );
}
