import { type ReactNode, useMemo } from 'react';
import { formatRanges, numbersIn, rangesIn, toRanges } from '@/server/model/ranges';
import { type Cause, causes, noCounts } from '@/server/model/attempt/states';
import type { FailureGroup, RunView } from '@/server/model/api/views';
import { raisingLabel, ResumeButton } from '../actions/ResumeButton';
import { useFailures } from '../data/details';
import { useSnapshot } from '../data/useSnapshot';
import { askToCorrect } from '../editor/CorrectDialog';
import { describeFailure } from '../states/failures';
import { StateIcon } from '../states/StateIcon';
import { membersOf, stepName } from '../steps/members';
import { StepTag } from '../steps/StepTag';
import { Button } from '../ui/Button';
import { formatCount } from '../ui/format';
import { Live } from '../ui/Live';
import { Unloaded } from '../ui/Placeholder';
import { showStep } from './address';
import { commonPlace } from '@/server/model/run/coordinates';
import { namesOfChunks } from '@/server/model/run/names';
import { chunksInState } from './filter';
import type { RunScope } from './scope';

/** Not by size, which would move a button from under the pointer as chunks fail. */
const steadily = (a: FailureGroup, b: FailureGroup) =>
  causes.indexOf(a.cause) - causes.indexOf(b.cause) || Number.parseInt(a.chunks, 10) - Number.parseInt(b.chunks, 10);

/** The causes that a run file can mend. */
const ofRunFile: readonly Cause[] = ['exit', 'output', 'submit', 'memory', 'time'];

type StepScope = Pick<RunScope, 'run' | 'grid'>;

interface RowProps {
  scope: StepScope;
  state: 'failed' | 'killed';
  cause: Cause | null;
  group: string | null;
  chunks: number[];
  what: string;
  shared: string | null;
  fix: string;
  children?: ReactNode;
}

function Row({ scope: { run, grid }, state, cause, group, chunks, what, shared, fix, children }: RowProps) {
  const { axes } = grid;
  // Chunks that lie together are named by their place, which `shared` has.
  const names = useMemo(
    () => run.total > 1 && !commonPlace(axes, chunks) && namesOfChunks(axes, toRanges(chunks)),
    [run.total, axes, chunks],
  );
  const place = [shared, names].filter(Boolean).join(' · ');
  const isCorrectable = run.can.includes('correct') && cause !== null && ofRunFile.includes(cause);
  const target = { run, counts: { ...noCounts(), [state]: chunks.length }, only: () => formatRanges(chunks) };
  return (
    <li className="flex flex-wrap items-center justify-end gap-2 py-1.5">
      <div className="flex min-w-0 flex-1 basis-full flex-wrap items-center gap-x-2 @xl:basis-0">
        <StateIcon state={state} />
        {run.step && <StepTag step={run.step.name} />}
        <b className="shrink-0 font-semibold">
          {formatCount(chunks.length)} {what}
        </b>
        {place && (
          <span title={place} className="max-w-full shrink-0 truncate text-muted @4xl:max-w-1/2">
            {place}
          </span>
        )}
        {children}
      </div>
      <Button onClick={() => showStep(stepName(run), { state, cause, group, chunk: chunks[0] ?? null })}>Show</Button>
      <Live>
        {isCorrectable && <Button onClick={() => askToCorrect(target, group)}>Correct…</Button>}
        <ResumeButton target={target}>{fix}</ResumeButton>
      </Live>
    </li>
  );
}

function FailedRow({ scope, group }: { scope: StepScope; group: FailureGroup }) {
  const { cause } = group;
  const chunks = useMemo(() => [...numbersIn(rangesIn(group.chunks))], [group.chunks]);
  const { what, clue } = describeFailure(group);
  return (
    <Row
      scope={scope}
      state="failed"
      cause={cause}
      group={group.key}
      chunks={chunks}
      what={what}
      shared={group.shared}
      fix={raisingLabel(group)}
    >
      {clue && (
        <span title={clue} className={`caption truncate ${cause === 'exit' ? 'font-mono' : ''}`}>
          {clue}
        </span>
      )}
    </Row>
  );
}

function KilledRow({ scope }: { scope: StepScope }) {
  const { cells } = scope.grid;
  const chunks = useMemo(() => chunksInState('killed', cells), [cells]);
  if (chunks.length === 0) return null;
  const what = chunks.length === 1 ? 'was killed' : 'were killed';
  return (
    <Row
      scope={scope}
      state="killed"
      cause={null}
      group={null}
      chunks={chunks}
      what={what}
      shared={commonPlace(scope.grid.axes, chunks)}
      fix="Resume"
    />
  );
}

function RowsOfStep({ run, shown }: { run: RunView; shown: RunScope }) {
  const { id, counts } = run;
  const failures = useFailures(id);
  const isShown = id === shown.run.id;
  const snapshot = useSnapshot(run, run !== shown.whole);
  const grid = isShown ? shown.grid : snapshot;
  if (!grid) return null;
  if (counts.failed > 0 && failures.isLoadingError) {
    return (
      <li>
        <Unloaded what="the failures" query={failures} />
      </li>
    );
  }
  const groups = counts.failed > 0 ? (failures.data ?? []).toSorted(steadily) : [];
  return (
    <>
      {groups.map((group) => (
        <FailedRow key={group.key} scope={{ run, grid }} group={group} />
      ))}
      {counts.killed > 0 && <KilledRow scope={{ run, grid }} />}
    </>
  );
}

/** Of every step and merge, whichever the tabs show. */
export function Failures({ scope }: { scope: RunScope }) {
  const troubled = membersOf(scope.whole).filter(({ counts }) => counts.failed + counts.killed > 0);
  if (troubled.length === 0) return null;
  return (
    <section
      aria-label="Failures"
      className="card max-h-[max(20rem,45dvh)] overflow-y-auto px-4 py-0.5 not-has-[li]:hidden"
    >
      <ul className="divide-y">
        {troubled.map((run) => (
          <RowsOfStep key={run.id} run={run} shown={scope} />
        ))}
      </ul>
    </section>
  );
}
