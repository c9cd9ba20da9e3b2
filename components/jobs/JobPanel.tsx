import Link from 'next/link';
import { readJobKey } from '@/server/model/api/job-key';
import type { ListRow } from '@/server/model/api/job-page';
import { formatSize } from '@/server/model/units';
import { Log } from '../chunk/Log';
import { RunTime } from '../chunk/RunTime';
import { useJob, useReason } from '../data/jobs';
import { StateLabel } from '../states/StateLabel';
import { Facts } from '../ui/Facts';
import { formatMoment } from '../ui/format';
import { Placeholder, Unloaded } from '../ui/Placeholder';
import { SidePanel } from '../ui/SidePanel';
import { useNow } from '../ui/useNow';
import { openJob } from './address';
import { errorText } from './columns';
import { JobActions } from './JobActions';
import { isRelayJob } from './relay';

const close = () => openJob(null);

function JobBody({ row }: { row: ListRow }) {
  const { job } = row;
  const { cluster, id, name } = job;
  const reason = useReason(job);
  const isRelay = isRelayJob(job);
  const now = useNow(60_000);
  const moment = (time: string | null) => time && formatMoment(time, now);
  const size = (bytes: number | null) => (bytes ? formatSize(bytes) : null);
  return (
    <>
      <div className="flex flex-col gap-0.5">
        <StateLabel state={job.state} cause={job.cause} />
        {reason && <p className="text-muted wrap-anywhere">{reason}</p>}
        {job.errorLine && <p className={`text-xs/5 wrap-anywhere ${errorText}`}>{job.errorLine}</p>}
      </div>
      <div className="flex has-[div:empty]:hidden">
        <JobActions
          label="Job actions"
          target={{ ...row, names: [name], jobs: { keys: [row.key] } }}
          isRelay={isRelay}
        />
      </div>
      <Facts
        className="grid-cols-3"
        facts={{
          Id: id,
          Cluster: [cluster, job.queue].filter(Boolean).join(' · '),
          Node: job.node,
          Submitted: moment(job.submittedAt),
          Started: moment(job.startedAt),
          Ran: <RunTime attempt={job} />,
          'Memory asked': size(job.memoryBytes),
          'Peak memory': size(job.peakBytes),
          'Exit code': job.exitCode,
        }}
      />
      {isRelay && (
        <p className="text-muted">
          The relay uses this job to carry{' '}
          <Link href={`/runs/${job.run}`} prefetch={false} className="text-ink underline">
            its run
          </Link>{' '}
          on. It runs no chunk, and killing it kills none.
        </p>
      )}
      {job.run && !isRelay ? (
        <Placeholder title="A run started this job">
          <p>Each chunk has a log and a state of its own, and may have failed although its job is done.</p>
          <Link href={`/runs/${job.run}`} prefetch={false} className="text-ink underline">
            Open the run
          </Link>
        </Placeholder>
      ) : (
        // A job that starts again writes its log anew.
        <Log key={`${row.key} ${job.startedAt}`} target={{ cluster, id, name }} attempt={job} />
      )}
    </>
  );
}

export function JobPanel({ jobKey }: { jobKey: string }) {
  const query = useJob(jobKey);
  return (
    <SidePanel label="Job" title={readJobKey(jobKey).name || 'Job'} onClose={close}>
      {query.data ? <JobBody row={query.data} /> : <Unloaded what="the job" query={query} />}
    </SidePanel>
  );
}
