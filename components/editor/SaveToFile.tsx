/** Writing a correction to the file that the run was started from. */
import { useMutation } from '@tanstack/react-query';
import type { ResultOf } from '@/server/model/api/calls';
import { call } from '../data/api';
import { keys, refresh } from '../data/client';
import { Banner } from '../ui/Banner';
import { Button } from '../ui/Button';
import { Checkbox } from '../ui/Checkbox';
import { withToast } from '../ui/Toasts';

export type RunFileView = ResultOf<'GET /runs/{id}/file'>;

/** `replace` only for a user who was shown that the file has changed. Gives a report. */
export async function saveToFile(run: string, { file }: RunFileView, replace: boolean): Promise<string> {
  const { warnings } = await call('POST /runs/{id}/save', { params: { id: run }, body: { replace } }).finally(() =>
    refresh(keys.file(run)),
  );
  return [`Saved to ${file}.`, ...warnings].join(' ');
}

/** Each is agreed to by itself, so that a file which changes while the dialog is open is not overwritten. */
export type Saving = 'save' | 'overwrite' | null;

const savingFor = ({ hasFileChanged }: RunFileView) => (hasFileChanged ? 'overwrite' : 'save');

export function SaveChoice(props: { file: RunFileView; saving: Saving; onChange: (saving: Saving) => void }) {
  const { file, saving, onChange } = props;
  if (file.file === null) return null;
  return (
    <Checkbox
      checked={saving === savingFor(file)}
      onChange={({ target }) => onChange(target.checked ? savingFor(file) : null)}
    >
      {file.hasFileChanged
        ? `Overwrite ${file.file}, and lose what has been changed in it since the run read it`
        : `Also save it to ${file.file}`}
    </Checkbox>
  );
}

export function Unsaved({ run, file }: { run: string; file: RunFileView }) {
  const { mutate, isPending } = useMutation({
    mutationFn: () => withToast('Saving…', () => saveToFile(run, file, file.hasFileChanged)),
  });
  if (!file.isUnsaved) return null;
  const button = (
    <Button small busy={isPending} onClick={() => mutate()}>
      {file.hasFileChanged ? 'Overwrite the file' : 'Save it to the file'}
    </Button>
  );
  return (
    <Banner action={button}>
      An earlier correction is not in {file.file}.
      {file.hasFileChanged && ' That file has been changed meanwhile, and overwriting it loses those changes.'}
    </Banner>
  );
}
