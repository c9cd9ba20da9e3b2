import { type ReactNode, useMemo } from 'react';
import { type ChunkState, causeNames, runStateOf } from '@/server/model/attempt/states';
import { formatDuration, formatSize, plural } from '@/server/model/units';
import type { RunView } from '@/server/model/api/views';
import { Actions } from '../actions/Actions';
import { figureOf } from '@/server/model/usage/text';
import { runStateWords } from '../runs/describe';
import { isStalled } from '../runs/stall';
import { StateBar } from '../states/StateBar';
import { StateFilter } from '../states/StateFilter';
import { mergesOf, stepName } from '../steps/members';
import { Button } from '../ui/Button';
import { formatCount, formatRoughly } from '../ui/format';
import { Live } from '../ui/Live';
import { changeAddress, clearFilter, showStep } from './address';
import { Away } from './Away';
import { chunksShown, type Filter, onlyState } from './filter';
import { type RunScope, targetOf } from './scope';

interface StatProps {
  name: string;
  value: string | null;
  note?: ReactNode;
  unknown?: string;
  title?: string;
}

function Stat({ name, value, note, unknown = 'not available', title }: StatProps) {
  return (
    <div title={title}>
      <dt className="caption">{name}</dt>
      <dd className="flex min-h-7 flex-wrap items-baseline gap-x-1.5">
        <span className={value ? 'text-[1.0625rem]/7 font-semibold' : 'leading-7 text-muted'}>{value ?? unknown}</span>
        {value && <span className="caption">{note}</span>}
      </dd>
    </div>
  );
}

function TimeLeft({ run }: { run: RunView }) {
  const { state, counts, timeLeft } = run;
  if (run.awaits && counts.waiting > 0) return <Stat name="Status" value="Waiting" note={`for ${run.awaits.name}`} />;
  if (isStalled(run))
    return <Stat name="Status" value={runStateWords.held} note={`${formatCount(counts.waiting)} not submitted`} />;
  // A step that never began has the state of the one that holds it up.
  if (run.step && state !== 'running' && counts.waiting === run.total)
    return <Stat name="Status" value="Not started" />;
  if (state !== 'running') return <Stat name="Status" value={runStateWords[state]} />;
  // Every chunk has ended, but a confirmation or a transfer has not.
  if (runStateOf(counts, false, false) !== 'running') {
    const isMerging = mergesOf(run).some((merge) => merge.state === 'running');
    return <Stat name="Status" value={isMerging ? 'Merging' : 'Wrapping up'} />;
  }
  if (timeLeft?.isPartial)
    return (
      <Stat
        name="Finishes in"
        value={`at least ${formatRoughly(timeLeft.seconds)}`}
        title="Some step has no figures yet"
      />
    );
  const [low, high] = timeLeft ? [timeLeft.low, timeLeft.high].map(formatRoughly) : [];
  return (
    <Stat
      name="Finishes in"
      value={timeLeft && formatRoughly(timeLeft.seconds)}
      note={low !== high && `${low} – ${high}`}
      unknown="not known yet"
    />
  );
}

function ShownActions({ scope: { run, grid, filter, shown } }: { scope: RunScope }) {
  const chunks = useMemo(() => chunksShown(shown), [shown]);
  const target = useMemo(() => targetOf({ run, grid }, chunks), [run, grid, chunks]);
  return (
    <>
      {(filter.cause || run.step) && (
        <span>
          · {plural(chunks.length, 'chunk')}
          {run.step && ` of ${run.step.name}`}
        </span>
      )}
      <Live>{filter.state !== 'done' && <Actions label="Filter actions" small target={target} />}</Live>
    </>
  );
}

interface Props {
  run: RunView;
  filter: Filter;
  /** Undefined while the chunks load. */
  scope: RunScope | undefined;
}

function StateFilters({ run: { counts, steps }, filter, scope }: Props) {
  /** The counts are of all steps, so it may take another step to show those chunks. */
  function show(state: ChunkState | null) {
    const other = state && scope?.run.counts[state] === 0 && steps?.find((step) => step.counts[state] > 0);
    if (other) showStep(stepName(other), onlyState(state));
    else changeAddress(onlyState(state));
  }
  return (
    <StateFilter counts={counts} current={filter.state} onChange={show}>
      {filter.state && (
        <div className="ml-auto flex flex-wrap items-center gap-1 px-2 *:[span]:caption">
          <span>
            Showing only {filter.group && 'one group of '}“{filter.cause ? causeNames[filter.cause] : filter.state}”
          </span>
          {scope && <ShownActions scope={scope} />}
          <Button small onClick={clearFilter}>
            Show all
          </Button>
        </div>
      )}
    </StateFilter>
  );
}

export function RunSummary({ run, filter, scope, label = 'Progress' }: Props & { label?: string }) {
  const { meanSeconds, peakBytes, memoryBytes, collection, steps } = run;
  return (
    <section aria-label={label} className="card flex flex-col gap-2 px-4 pt-3.5 pb-2.5">
      <StateBar counts={run.counts} />
      <StateFilters run={run} filter={filter} scope={scope} />
      <dl className="grid grid-cols-2 gap-x-4 gap-y-2 @xl:grid-flow-col @xl:grid-cols-none @3xl:auto-cols-fr">
        <TimeLeft run={run} />
        {steps ? (
          <Stat
            name="Steps done"
            value={`${steps.filter(({ state }) => state === 'done').length} of ${steps.length}`}
          />
        ) : (
          <Stat name="Mean chunk" value={meanSeconds === null ? null : formatDuration(meanSeconds)} />
        )}
        {peakBytes === null && memoryBytes !== null ? (
          <Stat name="Memory asked" value={formatSize(memoryBytes)} />
        ) : (
          <Stat
            name="Peak memory"
            value={peakBytes === null ? null : formatSize(peakBytes)}
            note={memoryBytes !== null && `of ${formatSize(memoryBytes)} asked`}
          />
        )}
        <Stat name="Core-hours" value={figureOf(run.usage, 'coreSeconds')} note={run.state === 'running' && 'so far'} />
        {collection.folder && (
          <Stat
            name="Fetched"
            title={collection.folder}
            value={collection.fetched > 0 ? formatSize(collection.bytes) : null}
            note={`from ${plural(collection.fetched, 'chunk')}`}
            unknown="nothing yet"
          />
        )}
      </dl>
      <Away run={run} />
    </section>
  );
}
