import { useMutation } from '@tanstack/react-query';
import { Pencil } from 'lucide-react';
import type { ListRow } from '@/server/model/api/job-page';
import { readNamePattern } from '@/server/model/cluster/name-pattern';
import { messageOf } from '@/server/model/errors';
import { call } from '../data/api';
import { useDraft } from '../data/drafts';
import { useOpenRun } from '../runs/useOpenRun';
import { Button } from '../ui/Button';
import { Dialog } from '../ui/Dialog';
import { Form, TextField } from '../ui/Form';
import { openDialog } from '../ui/OpenDialog';
import { withToast } from '../ui/Toasts';

/** As `since` must be to reach back to the row's first job, also where the cluster's clock is a little ahead. */
function reachBack({ submittedAt }: ListRow): string | undefined {
  if (!submittedAt) return undefined;
  return `${Math.max(0, Math.ceil((Date.now() - Date.parse(submittedAt)) / 60_000)) + 10}m`;
}

/** How the pattern would cut up one of the names. */
function tryOn(pattern: string, name: string): string {
  try {
    const read = readNamePattern(pattern);
    const { parts } = read;
    const values = read.match(name);
    if (!values) return `It leaves out ${name}.`;
    if (parts.length === 0) return 'It has no parts, so the jobs stand in one line.';
    return `${name} has ${parts.map((part, i) => `${part} ${values[i]}`).join(', ')}.`;
  } catch (error) {
    return messageOf(error);
  }
}

interface DialogProps {
  row: ListRow;
  open: (pattern: string) => Promise<void>;
  onClose: () => void;
}

function PatternDialog({ row, open, onClose }: DialogProps) {
  const { fields, change, discard } = useDraft(`pattern ${row.title}`, { pattern: row.title });
  const { pattern } = fields;
  return (
    <Dialog title="Open as a grid" onClose={onClose}>
      <Form verb="Open the grid" onSubmit={() => open(pattern.trim()).then(discard)} onCancel={onClose}>
        <TextField
          required
          label="Pattern of the names"
          hint="Each {part} becomes an axis of that name, and * is any text."
          value={pattern}
          onChange={({ target }) => change({ pattern: target.value })}
        />
        <p aria-live="polite" className="text-muted wrap-anywhere">
          {tryOn(pattern.trim(), row.job.name)}
        </p>
      </Form>
    </Dialog>
  );
}

/** Adopts an array or a family as a run, and opens that. */
export function OpenAsGrid({ row }: { row: ListRow }) {
  const openRun = useOpenRun();
  const open = (jobs: string) =>
    openRun(call('POST /adopt', { body: { cluster: row.job.cluster, jobs, since: reachBack(row) } }));
  const { mutate, isPending } = useMutation({
    mutationFn: () =>
      withToast('Reading the history of these jobs…', async () => {
        await open(row.id ?? row.title);
        return 'These jobs are now listed under Runs too.';
      }),
  });
  const edit = () => openDialog((close) => <PatternDialog row={row} open={open} onClose={close} />);
  const hasParts = row.kind === 'family' && row.title.includes('{');
  return (
    <div
      className={`flex ${hasParts ? '*:first:rounded-r-none *:last:-ml-px *:last:rounded-l-none *:last:px-1.5' : ''}`}
    >
      <Button small busy={isPending} onClick={() => mutate()}>
        Grid
      </Button>
      {hasParts && (
        <Button small aria-label="Edit the pattern" title="Edit the pattern" onClick={edit}>
          <Pencil aria-hidden size={11} />
        </Button>
      )}
    </div>
  );
}
