import { ChevronDown, ChevronUp } from 'lucide-react';
import { useMemo } from 'react';
import { formatSize } from '@/server/model/units';
import { maxSearchLength } from '@/server/model/api/log-matches';
import type { LogTarget } from '@/server/model/api/messages';
import type { AttemptView, LogView } from '@/server/model/api/views';
import { anyLogHeading, sharedLogNote } from '@/server/model/cluster/log-headings';
import { useLog } from '../data/useLog';
import { Banner } from '../ui/Banner';
import { Button, IconButton } from '../ui/Button';
import { formatCount } from '../ui/format';
import { SearchField } from '../ui/SearchField';
import { LogScreen } from './LogScreen';
import { styledText } from './logText';
import { useLogSearch } from './useLogSearch';

type Writer = Pick<AttemptView, 'state' | 'startedAt' | 'errorLine'>;

function whyEmpty({ state, startedAt }: Writer, { size, missing }: Partial<LogView>): string {
  if (state === 'waiting' || state === 'queued' || state === 'held') return 'The log appears here when its job starts.';
  if (state === 'running' || state === 'suspended')
    return missing ?? 'No output yet. It appears here as it is written.';
  if (size === 0) return 'This try wrote nothing.';
  if (startedAt) return missing ?? 'No log of this try was found.';
  return 'This try was not seen to start, and no log of it was found.';
}

/** In the blue of a terminal, so that the eye finds where the errors begin. */
const withHeadings = (text: string) => text.replace(anyLogHeading, '\u001b[34m$&\u001b[0m');

function SearchBar({ search }: { search: ReturnType<typeof useLogSearch> }) {
  const { wanted, found, error, type, step } = search;
  const count =
    found && (found.total > 0 ? `${formatCount(found.number + 1)} of ${formatCount(found.total)}` : 'no match');
  const isLone = found !== null && found.total < 2;
  return (
    <>
      <div className="flex items-center gap-1">
        <SearchField
          label="Search the log"
          value={wanted}
          maxLength={maxSearchLength}
          onChange={(event) => type(event.target.value)}
          onKeyDown={(event) => event.key === 'Enter' && step(event.shiftKey ? 1 : -1)}
        />
        {wanted && !error && (
          <>
            <span aria-live="polite" className="caption px-1 tabular-nums">
              {count ?? 'searching…'}
            </span>
            <IconButton icon={ChevronUp} label="Earlier match" disabled={isLone} onClick={() => step(-1)} />
            <IconButton icon={ChevronDown} label="Later match" disabled={isLone} onClick={() => step(1)} />
          </>
        )}
      </div>
      {error && <Banner>Only the part on show was searched. {error.message}</Banner>}
    </>
  );
}

export function Log({ target, attempt }: { target: LogTarget; attempt: Writer }) {
  const log = useLog(target);
  const { parts, from, to, size, problem, move, isPaused } = log;
  const { text, tints } = useMemo(() => styledText(withHeadings(parts.map((part) => part.text).join(''))), [parts]);
  const search = useLogSearch(log, text);
  const note = parts.length === 0 && !problem ? 'Reading the log…' : whyEmpty(attempt, parts.at(-1) ?? {});
  const more = (side: 'earlier' | 'later', bytes: number) => (
    <Button small busy={move.isPending && move.variables === side} onClick={() => move.isPending || move.mutate(side)}>
      Show {side} ({formatSize(bytes)} more)
    </Button>
  );
  function goToEnd() {
    search.type('');
    move.mutate(size);
  }

  return (
    <>
      <SearchBar search={search} />
      {problem && <Banner>{problem}</Banner>}
      {parts.at(-1)?.isShared && <p className="caption">{sharedLogNote}</p>}
      {from > 0 && more('earlier', from)}
      <LogScreen
        key={String(to === undefined || isPaused)}
        text={text}
        tints={tints}
        from={from}
        isAtEnd={to === undefined}
        note={note}
        errorLine={attempt.errorLine}
        matches={search.matches}
        current={search.current}
      />
      {isPaused && <p className="caption">Paused: later output is not searched. Clear the search to follow the log.</p>}
      {to !== undefined && (
        <div className="flex gap-2 *:grow">
          {more('later', size - to)}
          <Button small onClick={goToEnd}>
            Go to the end
          </Button>
        </div>
      )}
    </>
  );
}
