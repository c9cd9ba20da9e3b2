import { describeShape } from '../runs/describe';
import { Banner } from '../ui/Banner';
import { contents } from './contents';

/** In full, since it may be read on another day and in another country. */
const formatDate = (iso: string) =>
  new Date(iso).toLocaleString('en-GB', {
    day: 'numeric',
    month: 'short',
    year: 'numeric',
    hour: '2-digit',
    minute: '2-digit',
    timeZoneName: 'short',
  });

export function ReportHeader() {
  const { run, madeAt } = contents;
  const { name, cluster, state, stale, notice, setupFailure } = run;
  const when = { running: 'was still going', held: 'was on hold' }[state as string];
  return (
    <>
      <title>{`${name} · report`}</title>
      <header className="flex flex-wrap items-end justify-between gap-x-4 gap-y-1">
        <div className="min-w-0 wrap-anywhere">
          <h1 className="text-2xl font-semibold tracking-tight">{name}</h1>
          <p className="text-muted">
            {cluster} · {describeShape(run)} · started {formatDate(run.startedAt)}
          </p>
        </div>
        <p className="text-muted">
          Report of {formatDate(madeAt)}
          {!when && ', after the run had ended'}
        </p>
      </header>
      {when && (
        <Banner>
          <b className="font-semibold">The run {when} when this report was made.</b> Every figure is as of then.
        </Banner>
      )}
      {stale && (
        <Banner>
          <b className="font-semibold">These states may have been old even then.</b> {stale}
        </Banner>
      )}
      {notice && notice !== stale && <Banner>{notice}</Banner>}
      {setupFailure && <Banner>{setupFailure}</Banner>}
    </>
  );
}
