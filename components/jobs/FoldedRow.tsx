import { type ReactNode, useState } from 'react';
import type { JobFailure, ListRow } from '@/server/model/api/job-page';
import { jobKey } from '@/server/model/api/job-key';
import { membersPerPage, useMembers } from '../data/jobs';
import { describeFailure } from '../states/failures';
import { StateIcon } from '../states/StateIcon';
import { Button } from '../ui/Button';
import { formatCount } from '../ui/format';
import { Unloaded } from '../ui/Placeholder';
import { openJob } from './address';
import { columns, errorText, underName } from './columns';
import { JobActions } from './JobActions';
import { JobRow, type TableScope } from './JobRow';
import { Pager } from './Pager';

interface Props {
  row: ListRow;
  scope: TableScope;
}

function WideRow({ children }: { children: ReactNode }) {
  return (
    <div role="row" className={columns}>
      <div role="cell" className={`${underName} flex flex-wrap items-center gap-x-2 gap-y-1 pb-1.5`}>
        {children}
      </div>
    </div>
  );
}

function FailureRow({ row, scope, failure, onShow }: Props & { failure: JobFailure; onShow: () => void }) {
  const { key, counts, job } = failure;
  const { what, clue } = describeFailure({ ...job, cause: job.cause ?? 'unknown', evidence: job.reason });
  const jobs = { ...scope.filter, keys: [row.key], failure: key };
  return (
    <WideRow>
      <StateIcon state="failed" />
      <b className="font-semibold">
        {formatCount(counts.failed)} {what}
      </b>
      <span
        className={`caption min-w-0 flex-1 wrap-anywhere ${clue ? 'basis-48' : ''} ${clue === job.errorLine ? errorText : ''}`}
      >
        {clue}
      </span>
      <div className="ml-auto flex gap-1">
        <Button small onClick={onShow}>
          Show
        </Button>
        <JobActions small label={`Actions on those that ${what}`} target={{ ...failure, names: [row.title], jobs }} />
      </div>
    </WideRow>
  );
}

function Members({ row, scope, failure, onShowAll }: Props & { failure?: string; onShowAll: () => void }) {
  const [offset, setOffset] = useState(0);
  const query = useMembers(scope.filter, row.key, failure, offset);
  const page = query.data;
  if (!page) {
    return (
      <WideRow>
        <Unloaded what="its jobs" query={query} />
      </WideRow>
    );
  }
  return (
    <>
      {page.rows.map((member) => (
        <JobRow key={member.key} row={member} parent={row} scope={scope} />
      ))}
      {(page.total > membersPerPage || failure) && (
        <WideRow>
          {page.total > membersPerPage && <Pager what="jobs" page={page} size={membersPerPage} onTurn={setOffset} />}
          {failure && (
            <Button small look="quiet" onClick={onShowAll}>
              Show its other jobs too
            </Button>
          )}
        </WideRow>
      )}
    </>
  );
}

/** An array, a family or a run: its own row, its failures, and when it is unfolded its jobs. */
export function FoldedRow({ row, scope }: Props) {
  const [chosen, setUnfolded] = useState<{ failure?: string } | null>(null);
  // A group of failures goes when its jobs run again, or are filtered out.
  const isGone = chosen?.failure !== undefined && !row.failures.some(({ key }) => key === chosen.failure);
  const unfolded = isGone ? null : chosen;
  const show = ({ key, job }: JobFailure) => {
    setUnfolded({ failure: key });
    openJob(jobKey(job));
  };
  const fold = { isOpen: unfolded !== null, toggle: () => setUnfolded(unfolded ? null : {}) };
  return (
    <>
      <JobRow row={row} scope={scope} fold={fold} />
      {row.failures.map((failure) => (
        <FailureRow key={failure.key} row={row} scope={scope} failure={failure} onShow={() => show(failure)} />
      ))}
      {row.otherFailures > 0 && (
        <WideRow>
          <StateIcon state="failed" />
          <span className="flex-1">{formatCount(row.otherFailures)} failed in other ways</span>
          <Button small onClick={() => setUnfolded({})}>
            Show all failures
          </Button>
        </WideRow>
      )}
      {unfolded && (
        <Members
          key={unfolded.failure}
          row={row}
          scope={scope}
          failure={unfolded.failure}
          onShowAll={() => setUnfolded({})}
        />
      )}
    </>
  );
}
