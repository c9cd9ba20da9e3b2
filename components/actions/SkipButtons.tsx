/** Leaving chunks out, and bringing them back. */
import { useState } from 'react';
import type { RunView } from '@/server/model/api/views';
import { countStates, startedStates, sumCounts } from '@/server/model/attempt/states';
import { plural } from '@/server/model/units';
import { call } from '../data/api';
import { Button, type ButtonProps } from '../ui/Button';
import { withToast } from '../ui/Toasts';
import { ChangeDialog } from './ChangeDialog';
import { withOutdated } from './report';
import type { Target } from './useAction';

const wordings = {
  skip: { verb: 'Skip', doing: 'Skipping', done: 'Skipped' },
  resume: { verb: 'Bring back', doing: 'Bringing back', done: 'Brought back' },
};

interface AskProps extends ButtonProps {
  run: RunView;
  action: keyof typeof wordings;
  count: number;
  only: () => string;
  explanation: string;
}

function AskingButton({ run, action, count, only, explanation, ...button }: AskProps) {
  // As they were at the click, so that what is confirmed is what was counted.
  const [chosen, setChosen] = useState<{ count: number; only: string } | null>(null);
  const { verb, doing, done } = wordings[action];
  const chunks = plural(chosen?.count ?? count, 'chunk');
  const send = (body: { only: string }) =>
    void withToast(`${doing} ${chunks}…`, async () => {
      const result = await call(`POST /runs/{id}/${action}`, { params: { id: run.id }, body });
      return withOutdated(`${done} ${plural(result.reached, 'chunk')}.`, result);
    });
  return (
    <>
      <Button onClick={() => setChosen({ count, only: only() })} {...button}>
        {verb}
      </Button>
      {chosen && (
        <ChangeDialog
          run={run}
          action={action}
          request={{ only: chosen.only }}
          question={`${verb} ${chunks} of ${run.name}?`}
          verb={`${verb} ${chunks}`}
          onConfirm={() => send({ only: chosen.only })}
          onClose={() => setChosen(null)}
        >
          <p className="text-muted">{explanation}</p>
        </ChangeDialog>
      )}
    </>
  );
}

type Props = { target: Target } & ButtonProps;

/** For chosen chunks, or all of a step that is not done. All of a run is killed, not skipped. */
export function SkipButton({ target: { run, counts, only }, ...button }: Props) {
  const count = countStates(counts) - counts.skipped;
  const isOffered = only !== undefined || (run.step !== undefined && counts.done < count);
  if (!isOffered || !run.can.includes('skip') || count === 0) return null;
  const started = sumCounts(counts, startedStates);
  const sentences = [
    started > 0 && `The work on ${plural(started, 'started chunk')} is lost.`,
    counts.done > 0 && `The outputs of ${plural(counts.done, 'done chunk')} are no longer used.`,
    'The run can end without skipped chunks, and a merge has gaps there.',
    run.step && 'Later steps go on without them, and skip each chunk that has no other input from this step.',
    'A skipped chunk can be brought back.',
  ];
  return (
    <AskingButton
      run={run}
      action="skip"
      count={count}
      only={only ?? (() => `1-${run.total}`)}
      explanation={sentences.filter(Boolean).join(' ')}
      {...button}
    />
  );
}

export function BringBackButton({ target: { run, skipped }, ...button }: Props) {
  if (!skipped?.count || !run.can.includes('skip')) return null;
  const explanation = 'A chunk that is brought back runs from its start, and counts again.';
  return (
    <AskingButton
      run={run}
      action="resume"
      count={skipped.count}
      only={skipped.only}
      explanation={explanation}
      {...button}
    />
  );
}
