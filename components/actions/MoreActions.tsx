import { Ellipsis } from 'lucide-react';
import { useState } from 'react';
import { type Ability, causeNames, countStates, sumCounts } from '@/server/model/attempt/states';
import { plural } from '@/server/model/units';
import type { RunView } from '@/server/model/api/views';
import { call } from '../data/api';
import { useFailures } from '../data/details';
import { askToCorrect } from '../editor/CorrectDialog';
import { needsFolder } from '../runs/stall';
import { Banner } from '../ui/Banner';
import { IconButton } from '../ui/Button';
import { Dialog } from '../ui/Dialog';
import { Form, TextField } from '../ui/Form';
import { Menu } from '../ui/Menu';
import { ChangeDialog } from './ChangeDialog';
import { markDone } from './markDone';
import { RemoveDialog } from './RemoveDialog';
import { reach, type Target, useAction } from './useAction';

function ThrottleDialog({ run, onClose }: { run: RunView; onClose: () => void }) {
  async function save({ jobs }: Record<string, string>) {
    const maxRunning = jobs ? Number(jobs) : null;
    await call('POST /runs/{id}/throttle', { params: { id: run.id }, body: { maxRunning } });
    onClose();
  }
  return (
    <Dialog title={run.step ? `Jobs at once in ${run.step.name}` : 'Jobs at once'} onClose={onClose}>
      <Form draft={`limit ${run.id}`} verb="Set" onCancel={onClose} onSubmit={save}>
        <TextField
          name="jobs"
          type="number"
          min={1}
          label="maxRunning"
          defaultValue={run.maxRunning ?? ''}
          hint={`${run.steps ? 'Each step gets this limit. ' : ''}Empty is no limit. Jobs that are running go on.`}
        />
      </Form>
    </Dialog>
  );
}

type Item = [label: string, applies: boolean, select: () => unknown];

const forChunks: readonly Ability[] = ['correct', 'redo', 'mark-done'];

/** A whole run can always be removed. */
export const hasMoreActions = ({ run, counts, only }: Target) =>
  !only || (counts.skipped < countStates(counts) && forChunks.some((ability) => run.can.includes(ability)));

/** The rarer things that can be done to a run or its chunks. */
export function MoreActions({ target }: { target: Target }) {
  const { run, counts, only } = target;
  const [open, setOpen] = useState<'throttle' | 'unfinished' | 'redo' | 'remove' | null>(null);
  const { send } = useAction('resume', target);
  const causes = new Set(useFailures(run.id).data?.map(({ cause }) => cause));
  const close = () => setOpen(null);
  const live = sumCounts(counts, ['queued', 'running', 'finishing']);
  const idle = sumCounts(counts, ['failed', 'killed', 'held']);
  const can = (ability: Ability) => run.can.includes(ability);
  const canRedo = can('redo') && !needsFolder(run);
  const items: Item[] = [
    ['Correct the run file…', can('correct'), () => askToCorrect(target)],
    ['Change jobs at once…', can('throttle') && !only, () => setOpen('throttle')],
    ...[...causes].map(
      (cause): Item => [
        `Resume only “${causeNames[cause]}”`,
        canRedo && !only && causes.size > 1,
        () => send({ cause, raise: true }),
      ],
    ),
    ['Restart all that is unfinished…', canRedo && live > 0, () => setOpen('unfinished')],
    ['Run again, also what is done…', canRedo && counts.done > 0, () => setOpen('redo')],
    ['Mark as done', can('mark-done') && only !== undefined && idle > 0, () => only && markDone(run, only())],
    ['Remove the run…', !only && !run.step, () => setOpen('remove')],
  ];
  const again = plural(reach('resume', counts) + (open === 'redo' ? counts.done : live), 'chunk');
  return (
    <>
      <Menu
        trigger={<IconButton icon={Ellipsis} label="More actions" />}
        items={items.flatMap(([label, applies, select]) => (applies ? [[label, select]] : []))}
      />
      {open === 'remove' && <RemoveDialog run={run} onClose={close} />}
      {open === 'throttle' && <ThrottleDialog run={run} onClose={close} />}
      {(open === 'redo' || open === 'unfinished') && (
        <ChangeDialog
          run={run}
          action="resume"
          request={{ only: only?.(), [open]: true }}
          question={`Run ${again} again?`}
          verb={`Run ${again} again`}
          onConfirm={() => send({ [open]: true })}
          onClose={close}
        >
          <p className="text-muted">
            {open === 'redo'
              ? 'The outputs and kept files of those that are done will be replaced.'
              : 'Those that are running are killed first, and that work is lost.'}
          </p>
          {open === 'redo' && run.redoWarning && <Banner>{run.redoWarning}</Banner>}
        </ChangeDialog>
      )}
    </>
  );
}
