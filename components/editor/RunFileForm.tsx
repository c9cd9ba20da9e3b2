import { useMutation } from '@tanstack/react-query';
import { call } from '../data/api';
import { useRuns } from '../data/runs';
import { Button } from '../ui/Button';
import { Mistake, TextField } from '../ui/Form';
import { type FormProps, withFile } from './draft';
import { Editor } from './Editor';
import { Remarks } from './Remarks';
import { SendFields } from './SendFields';
import { starters } from './starters';

export function RunFileForm({ draft, onChange, error, warnings }: FormProps) {
  const { file, replaced } = draft;
  // Only a run that can be corrected has a run file.
  const earlier = (useRuns().data ?? []).filter(({ can }) => can.includes('correct')).slice(0, 20);
  const load = useMutation({
    mutationFn: async (choice: string) => {
      const { text, folder } = starters[choice]
        ? { ...file, text: starters[choice] }
        : await call('GET /runs/{id}/file', { params: { id: choice } });
      onChange(withFile(draft, { text, folder }));
    },
  });
  return (
    <>
      <div className="flex flex-wrap items-center gap-2">
        <select
          aria-label="Start from"
          className="field w-56"
          value=""
          onChange={({ target }) => load.mutate(target.value)}
        >
          <option value="" disabled>
            Start from…
          </option>
          <optgroup label="An example">
            {Object.keys(starters).map((name) => (
              <option key={name}>{name}</option>
            ))}
          </optgroup>
          <optgroup label="An earlier run">
            {earlier.map(({ id, name }) => (
              <option key={id} value={id}>
                {name} ({id})
              </option>
            ))}
          </optgroup>
        </select>
        {replaced && (
          <Button onClick={() => onChange({ ...withFile({ ...draft, replaced: null }, replaced), isFileEdited: true })}>
            Bring back what you typed
          </Button>
        )}
      </div>
      <Mistake error={load.error} />
      <Editor
        text={file.text}
        error={error}
        warnings={warnings}
        onChange={(text) => onChange({ file: { ...file, text }, isFileEdited: true })}
      />
      <Remarks texts={warnings} />
      <div className="grid gap-3 @lg:grid-cols-[3fr_2fr_2fr] *:min-w-0">
        <TextField
          label="Folder"
          hint="Where its uploads and table lie"
          value={file.folder}
          onChange={({ target }) => onChange({ file: { ...file, folder: target.value } })}
        />
        <SendFields draft={draft} unchosen="As in the file" onChange={onChange} />
      </div>
    </>
  );
}
