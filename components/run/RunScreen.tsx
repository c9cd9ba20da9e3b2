import type { RunView } from '@/server/model/api/views';
import { useLiveContents } from '../data/contents';
import { useLiveDetails } from '../data/useLiveDetails';
import { useLiveGrid } from '../data/useLiveGrid';
import { progressTitle } from '../runs/describe';
import { RunWarnings } from '../runs/RunWarnings';
import { isLinked } from '../steps/members';
import { RunSteps } from '../steps/RunSteps';
import { StepHeader } from '../steps/StepHeader';
import { Unloaded } from '../ui/Placeholder';
import { useWidth } from '../ui/useWidth';
import { Advice } from './Advice';
import { useAddress } from './address';
import { Failures } from './Failures';
import { Keys } from './Keys';
import { RunHeader } from './RunHeader';
import { RunSummary } from './RunSummary';
import { RunTabs } from './RunTabs';
import { Selection } from './Selection';
import { useLaterParts } from './useLaterParts';
import { useScope } from './useScope';

/** Both sides of the page's column, at most. */
const padding = 48;

/** `shown` is the step or merge in the tabs. In a run without steps, it is the whole. */
export function RunScreen({ whole, shown }: { whole: RunView; shown: RunView }) {
  const address = useAddress(shown.total);
  const grid = useLiveGrid(shown.id);
  useLiveDetails(whole.id);
  useLiveContents(shown.id);
  const scope = useScope(whole, shown, grid.data, address);
  const later = useLaterParts(address.tab !== 'grid' || address.chunk !== null);
  const [measured, width] = useWidth();

  return (
    <div ref={measured} className="flex">
      <title>{progressTitle(whole)}</title>
      <div className="@container flex min-w-0 flex-1 flex-col gap-3 p-4 md:px-6">
        <RunHeader run={whole} />
        <RunWarnings run={whole} />
        <RunSummary run={whole} filter={address.filter} scope={scope} />
        {scope && <Failures scope={scope} />}
        {scope && <Advice advice={whole.advice} />}
        {isLinked(whole) && <RunSteps whole={whole} shown={shown} room={width - padding} />}
        {shown !== whole && <StepHeader key={shown.id} whole={whole} run={shown} />}
        {scope ? (
          <>
            <RunTabs scope={scope} tab={address.tab} later={later} />
            <Keys scope={scope} />
            {scope.selection.size > 0 && <Selection scope={scope} />}
          </>
        ) : (
          <Unloaded what="the chunks" query={grid} />
        )}
      </div>
      {scope?.opened && later && (
        <later.ChunkPanel scope={scope} chunk={scope.opened} isFromPictures={address.tab === 'pictures'} />
      )}
    </div>
  );
}
