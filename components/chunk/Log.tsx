import { ChevronDown, ChevronUp } from 'lucide-react';
import { useMemo, useState } from 'react';
import { formatSize } from '@/server/model/units';
import type { LogTarget } from '@/server/model/api/messages';
import type { AttemptView, LogView } from '@/server/model/api/views';
import { anyLogHeading, sharedLogNote } from '@/server/model/cluster/log-headings';
import { useLog } from '../data/useLog';
import { Banner } from '../ui/Banner';
import { Button, IconButton } from '../ui/Button';
import { SearchField } from '../ui/SearchField';
import { LogScreen } from './LogScreen';
import { findAll, styledText } from './logText';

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

export function Log({ target, attempt }: { target: LogTarget; attempt: Writer }) {
  const { parts, from, problem, earlier } = useLog(target);
  const [search, setSearch] = useState({ wanted: '', stepsBack: 0 });
  const { text, tints } = useMemo(() => styledText(withHeadings(parts.map((part) => part.text).join(''))), [parts]);
  const matches = useMemo(() => findAll(text, search.wanted), [text, search.wanted]);
  const current = matches.length - 1 - (search.stepsBack % matches.length);
  const step = (back: number) =>
    matches.length > 0 &&
    setSearch({ ...search, stepsBack: (search.stepsBack + back + matches.length) % matches.length });
  const note = parts.length === 0 && !problem ? 'Reading the log…' : whyEmpty(attempt, parts.at(-1) ?? {});

  return (
    <>
      <div className="flex items-center gap-1">
        <SearchField
          label="Search the log"
          value={search.wanted}
          onChange={(event) => setSearch({ wanted: event.target.value, stepsBack: 0 })}
          onKeyDown={(event) => event.key === 'Enter' && step(event.shiftKey ? -1 : 1)}
        />
        {search.wanted && (
          <>
            <span aria-live="polite" className="caption px-1 tabular-nums">
              {matches.length > 0 ? `${current + 1} of ${matches.length}` : 'no match'}
            </span>
            <IconButton icon={ChevronUp} label="Earlier match" disabled={matches.length < 2} onClick={() => step(1)} />
            <IconButton icon={ChevronDown} label="Later match" disabled={matches.length < 2} onClick={() => step(-1)} />
          </>
        )}
      </div>
      {problem && <Banner>{problem}</Banner>}
      {parts.at(-1)?.isShared && <p className="caption">{sharedLogNote}</p>}
      {from > 0 && (
        <Button small busy={earlier.isPending} onClick={() => earlier.mutate()}>
          Show earlier ({formatSize(from)} more)
        </Button>
      )}
      <LogScreen
        text={text}
        tints={tints}
        from={from}
        note={note}
        errorLine={attempt.errorLine}
        matches={matches}
        current={matches[current]}
      />
    </>
  );
}
