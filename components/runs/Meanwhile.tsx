import { X } from 'lucide-react';
import Link from 'next/link';
import { useEffect, useState } from 'react';
import type { Absence, RunNews } from '@/server/model/api/news-views';
import type { RunView } from '@/server/model/api/views';
import { absence, dismissAbsence, noteTold } from '../data/absence';
import { useNews } from '../data/news';
import { useStore } from '../data/store';
import { StateIcon } from '../states/StateIcon';
import { Button, IconButton } from '../ui/Button';
import { formatCount, formatMoment } from '../ui/format';
import { useNow } from '../ui/useNow';
import { runPath } from './describe';
import { detailsOf, hasTrouble, headlineOf } from './news';

/** More would push the runs themselves off the screen. */
const shownAtFirst = 6;

function Line({ news, run }: { news: RunNews; run: RunView }) {
  const isFailure = news.ended ? news.ended.state === 'failed' : news.failed > 0;
  return (
    <li className="col-span-full grid grid-cols-subgrid gap-y-0.5">
      <span className="flex h-5 min-w-0 items-center gap-1.5">
        <StateIcon state={news.ended?.state ?? run.state} />
        <Link href={runPath(run)} prefetch={false} title={run.name} className="truncate font-medium hover:underline">
          {run.name}
        </Link>
      </span>
      <p className="wrap-anywhere @max-xl:pl-5">
        <span className={isFailure ? 'text-danger' : undefined}>{headlineOf(news)}</span>{' '}
        <span className="text-muted">{detailsOf(news)}</span>
      </p>
    </li>
  );
}

function News({ away, runs }: { away: Absence; runs: readonly RunView[] }) {
  const now = useNow(60_000);
  const { data } = useNews(away);
  const [isUnfolded, setUnfolded] = useState(false);
  const isLoaded = data !== undefined;
  useEffect(() => (isLoaded ? noteTold() : undefined), [isLoaded]);
  const lines = (data ?? [])
    .toSorted((a, b) => Number(hasTrouble(b)) - Number(hasTrouble(a)))
    .flatMap((news) => runs.filter(({ id }) => id === news.id).map((run) => ({ news, run })));
  if (lines.length === 0) return null;
  const shown = isUnfolded ? lines : lines.slice(0, shownAtFirst);
  return (
    <section aria-label="While you were away" className="card flex flex-col gap-1.5 px-4 pt-2 pb-3">
      <div className="-mr-2 flex items-center justify-between gap-2">
        <div className="flex flex-wrap items-baseline gap-x-2">
          <h2 className="font-semibold">While you were away</h2>
          <p className="caption">since {formatMoment(away.since, now)}</p>
        </div>
        <IconButton icon={X} label="Dismiss" onClick={dismissAbsence} />
      </div>
      <ul className="grid grid-cols-1 gap-x-5 gap-y-1.5 @xl:grid-cols-[fit-content(14rem)_1fr]">
        {shown.map((line) => (
          <Line key={line.run.id} {...line} />
        ))}
      </ul>
      {shown.length < lines.length && (
        <div>
          <Button small onClick={() => setUnfolded(true)}>
            Show {formatCount(lines.length - shown.length)} more
          </Button>
        </div>
      )}
    </section>
  );
}

/** What happened to the runs since this browser last had the dashboard in view. */
export function Meanwhile({ runs }: { runs: readonly RunView[] }) {
  const away = useStore(absence);
  return away && <News key={away.until} away={away} runs={runs} />;
}
