import { ChevronDown, ChevronUp } from 'lucide-react';
import { useMemo, useState } from 'react';
import { formatSize } from '@/server/model/units';
import type { AttemptView } from '@/server/model/api/views';
import { useLog } from '../data/useLog';
import { Banner } from '../ui/Banner';
import { Button, IconButton } from '../ui/Button';
import { SearchField } from '../ui/SearchField';
import { LogScreen } from './LogScreen';
import { findAll, styledText } from './logText';

function whyEmpty({ state, startedAt }: AttemptView): string {
  if (state === 'running' || state === 'suspended') return 'No output yet. It appears here as it is written.';
  if (state === 'waiting' || state === 'queued' || state === 'held')
    return 'The log appears here when the chunk starts.';
  return startedAt ? 'This try wrote nothing.' : 'This try never started, so it has no log.';
}

export function Log({ run, chunk, attempt }: { run: string; chunk: number; attempt: AttemptView }) {
  const { parts, from, problem, earlier } = useLog({ run, chunk, attempt: attempt.number });
  const [search, setSearch] = useState({ wanted: '', stepsBack: 0 });
  const { text, tints } = useMemo(() => styledText(parts.map((part) => part.text).join('')), [parts]);
  const matches = useMemo(() => findAll(text, search.wanted), [text, search.wanted]);
  const current = matches.length - 1 - (search.stepsBack % matches.length);
  const step = (back: number) =>
    matches.length > 0 &&
    setSearch({ ...search, stepsBack: (search.stepsBack + back + matches.length) % matches.length });
  const note = parts.length === 0 && !problem ? 'Reading the log…' : whyEmpty(attempt);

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
