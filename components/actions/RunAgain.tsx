import { keepPreviousData, useMutation, useQuery } from '@tanstack/react-query';
import { useMemo } from 'react';
import type { AgainPlan } from '@/server/model/api/again-views';
import type { AgainRequest } from '@/server/model/api/requests';
import type { ActionResult } from '@/server/model/api/views';
import { sum } from '@/server/model/lists';
import { plural } from '@/server/model/units';
import { useDraft } from '../data/drafts';
import { wordsIn } from '../editor/words';
import { Button, Spinner } from '../ui/Button';
import { Dialog } from '../ui/Dialog';
import { Footer, TextField } from '../ui/Form';
import { openDialog } from '../ui/OpenDialog';
import { withToast } from '../ui/Toasts';
import { useSettled } from '../ui/useSettled';
import { AgainSteps } from './AgainSteps';
import { reportAction } from './report';

type Choice = Pick<AgainRequest, 'memory' | 'time' | 'script' | 'args'>;

/** The failed jobs that the dialog is about. */
interface Subject {
  /** The same for the same jobs. */
  key: string;
  noun: string;
  memory?: string;
  time?: string;
  plan(choice: Choice): Promise<AgainPlan>;
  send(request: AgainRequest): Promise<ActionResult>;
}

const fields = [
  { name: 'memory', label: 'Memory', placeholder: 'As before, or e.g. 8G' },
  { name: 'time', label: 'Time', placeholder: 'As before, or e.g. 2h' },
  { name: 'script', label: 'Script', placeholder: 'As before, or a path on the cluster' },
  { name: 'args', label: 'Arguments', placeholder: 'As before' },
] as const;

function choiceOf(typed: Record<(typeof fields)[number]['name'], string>): Choice {
  const given = (text: string) => text.trim() || undefined;
  const args = wordsIn(typed.args);
  return {
    memory: given(typed.memory),
    time: given(typed.time),
    script: given(typed.script),
    args: args.length > 0 ? args : undefined,
  };
}

function RunAgainDialog({ subject, close }: { subject: Subject; close: () => void }) {
  const { key, memory = '', time = '' } = subject;
  const blank = useMemo(() => ({ memory, time, script: '', args: '' }), [memory, time]);
  const { fields: typed, change, discard } = useDraft(`again ${key}`, blank);
  const settled = useSettled(typed);
  const plan = useQuery({
    queryKey: ['again', settled],
    queryFn: () => subject.plan(choiceOf(settled)),
    placeholderData: keepPreviousData,
  });
  const steps = plan.data?.steps ?? [];
  const ready = steps.filter(({ missing, requeue }) => !missing || requeue.length > 0);
  const sending = useMutation({
    async mutationFn() {
      const result = await subject.send({ ...choiceOf(settled), part: 'again', agreed: ready.map(({ key }) => key) });
      const report = reportAction('again', result, subject.noun);
      if (result.again ?? result.isUnsure) throw new Error(report);
      close();
      discard();
      await withToast(report, () => Promise.resolve(report));
    },
    onError: () => plan.refetch(),
  });
  // Only the command that is on the screen can be agreed to.
  const isCurrent = typed === settled && plan.isSuccess && !plan.isFetching;
  const commands = steps.flatMap((step) => step.commands).join('\n');
  const copy = () => withToast('Copying…', () => navigator.clipboard.writeText(commands).then(() => 'Copied.'));
  const count = sum(ready.map((step) => step.count));
  return (
    <Dialog title="Run again" wide onClose={close}>
      <div className="grid gap-3 sm:grid-cols-2">
        {fields.map(({ name, ...field }) => (
          <TextField
            key={name}
            {...field}
            value={typed[name]}
            onChange={(event) => {
              change({ [name]: event.target.value });
              if (sending.isError) sending.reset();
            }}
          />
        ))}
      </div>
      {plan.isPending && (
        <p className="flex items-center gap-2 text-muted">
          <Spinner /> Working out the command…
        </p>
      )}
      {plan.data && <AgainSteps steps={steps} />}
      {plan.data && (plan.data.note ?? steps.length === 0) && (
        <p className="text-muted">{plan.data.note ?? 'Nothing of this is left to run again.'}</p>
      )}
      <Footer error={plan.error ?? sending.error}>
        <Button onClick={close}>Close</Button>
        <Button disabled={!isCurrent || steps.length === 0} onClick={() => void copy()}>
          Copy
        </Button>
        <Button
          look="primary"
          disabled={!isCurrent || count === 0}
          busy={sending.isPending}
          onClick={() => sending.mutate()}
        >
          {count > 0 ? `Run ${plural(count, subject.noun)} again` : 'Run again'}
        </Button>
      </Footer>
    </Dialog>
  );
}

export const openRunAgain = (subject: Subject) =>
  openDialog((close) => <RunAgainDialog subject={subject} close={close} />);
