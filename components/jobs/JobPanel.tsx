import { RotateCw } from 'lucide-react';
import { Fragment } from 'react';
import type { JobRow } from '@/server/model/api/cluster-views';
import { describeCounts } from '@/server/model/attempt/states';
import { formatSize } from '@/server/model/units';
import { LogScreen } from '../chunk/LogScreen';
import { styledText } from '../chunk/logText';
import { RunTime } from '../chunk/RunTime';
import { useJobDetail } from '../data/jobs';
import { StateLabel } from '../states/StateLabel';
import { setParameters } from '../ui/address';
import { IconButton } from '../ui/Button';
import { Facts } from '../ui/Facts';
import { formatMoment } from '../ui/format';
import { Placeholder, Unloaded } from '../ui/Placeholder';
import { SidePanel } from '../ui/SidePanel';
import { useNow } from '../ui/useNow';
import { JobActions } from './JobActions';
import { OpenAsRun } from './OpenAsRun';

const close = () => setParameters({ job: null });

export function JobPanel({ row }: { row: JobRow }) {
  const detail = useJobDetail(row);
  const now = useNow(60_000);
  const moment = (time: string | null) => time && formatMoment(time, now);
  const size = (bytes: number | null) => bytes && formatSize(bytes);
  return (
    <SidePanel
      label="Job"
      title={row.name}
      onClose={close}
      tools={<IconButton icon={RotateCw} label="Read the log again" onClick={() => void detail.refetch()} />}
    >
      <div className="flex flex-wrap gap-2">
        {(row.task !== null || row.run) && (
          <OpenAsRun rows={[row]} pattern={row.id}>
            Open as a grid
          </OpenAsRun>
        )}
        <JobActions label="Job actions" rows={[row]} />
      </div>
      {row.task !== null && (
        <p className="text-muted">
          An array: {describeCounts(row.counts)}. This is task {row.task}.
        </p>
      )}
      <div>
        <StateLabel state={row.state} cause={row.cause} />
        <p className="text-muted wrap-anywhere">{detail.data?.reason ?? row.reason}</p>
      </div>
      <Facts
        className="grid-cols-3"
        facts={{
          Id: row.id,
          Queue: row.queue,
          Node: row.node,
          Submitted: moment(row.submittedAt),
          Started: moment(row.startedAt),
          Ran: <RunTime attempt={row} />,
          'Memory asked': size(row.memoryBytes),
          'Peak memory': size(row.peakBytes),
          'Exit code': row.exitCode,
        }}
      />
      {!detail.data && <Unloaded what="the log" query={detail} />}
      {detail.data?.logs.length === 0 && (
        <Placeholder title="No log">
          <p>
            {row.run
              ? 'Each chunk of its run has a log of its own.'
              : 'The scheduler names no file for this job, or had forgotten it when chunkwatch first looked.'}
          </p>
        </Placeholder>
      )}
      {detail.data?.logs.map(({ path, text, from, size: bytes }) => (
        <Fragment key={path}>
          <p className="caption font-mono wrap-anywhere select-all">{path}</p>
          <LogScreen
            {...styledText(text)}
            from={from}
            note={bytes === null ? 'This file does not exist yet.' : 'It is empty.'}
            errorLine={null}
            matches={[]}
            current={undefined}
          />
        </Fragment>
      ))}
    </SidePanel>
  );
}
