import type { CSSProperties } from 'react';
import { describeMasked } from '@/server/model/analysis/report';
import { StepsTimeline } from '../charts/StepsTimeline';
import { CostTab } from '../cost/CostTab';
import { Advice } from '../run/Advice';
import { Failures } from '../run/Failures';
import { RunSummary } from '../run/RunSummary';
import { isLinked, membersOf, stepName } from '../steps/members';
import { RunSteps } from '../steps/RunSteps';
import { Section } from '../ui/Section';
import { Listing } from '../ui/text';
import { useWidth } from '../ui/useWidth';
import { contents, cutsOf } from './contents';
import { Addressed } from './offline/address';
import { anchorOfPart, Cuts, Part } from './Part';
import { ReportHeader } from './ReportHeader';
import { StepReport } from './StepReport';
import { partsOf } from './stepParts';
import { useStepScope } from './useStepScope';

const { run: whole, files, masked, version } = contents;
const members = membersOf(whole);
const [first = whole] = members;

/** It is of all steps, and so comes before them. */
const cost = (
  <Part title="Cost">
    <CostTab run={whole.id} />
  </Part>
);

const filesTitle = 'How it was started';

/** In a run of steps, their cards lead to them instead. */
function Contents() {
  return (
    <nav aria-label="Contents" className="-mb-1 flex flex-wrap gap-x-4 text-muted">
      {[...partsOf(whole).map(({ title }) => title), 'Cost', filesTitle].map((title) => (
        <a
          key={title}
          href={`#${anchorOfPart(title)}`}
          className="leading-6 underline decoration-line underline-offset-4 hover:text-ink"
        >
          {title}
        </a>
      ))}
    </nav>
  );
}

function Summary() {
  const { scope, filter } = useStepScope(first);
  return (
    <>
      <RunSummary run={whole} filter={filter} scope={scope} />
      {scope && <Failures scope={scope} />}
      <Advice advice={whole.advice} />
    </>
  );
}

function Files() {
  return (
    <Part title={filesTitle} cuts={cutsOf(whole.step?.whole ?? whole.id, 'files')}>
      {files.map(({ title, text }) => (
        <Section key={title} title={title}>
          <Listing text={text} />
        </Section>
      ))}
      {files.length === 0 && (
        <p className="card p-4 text-muted">
          It was started outside chunkwatch and then adopted, so it has no run file.
        </p>
      )}
    </Part>
  );
}

export function Report() {
  const [measured, width] = useWidth();
  const timelineCuts = cutsOf(whole.id, 'timing');
  return (
    <main ref={measured} className="mx-auto max-w-5xl" style={{ '--width': width } as CSSProperties}>
      <div className="@container flex flex-col gap-3 p-4 md:p-6">
        <ReportHeader />
        {!whole.steps && <Contents />}
        <Addressed step={stepName(first)}>
          <Summary />
        </Addressed>
        {isLinked(whole) && members.length > 1 && <RunSteps whole={whole} shown={whole} room={width} />}
        {whole.steps && (timelineCuts.length > 0 ? <Cuts cuts={timelineCuts} /> : <StepsTimeline whole={whole} />)}
        {whole.steps && cost}
        {members.map((run) => (
          <Addressed key={run.id} step={stepName(run)}>
            <StepReport run={run} />
          </Addressed>
        ))}
        {!whole.steps && cost}
        <Files />
        <footer className="caption flex flex-col gap-1 px-1 pt-3 wrap-anywhere">
          <p>{describeMasked(masked)}</p>
          <p>Made by chunkwatch {version}. This file holds all that it shows, and asks nothing of the network.</p>
        </footer>
      </div>
    </main>
  );
}
