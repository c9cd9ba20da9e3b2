import { useMutation } from '@tanstack/react-query';
import { useState } from 'react';
import type { AdoptableView } from '@/server/model/api/cluster-views';
import { call } from '../data/api';
import { useDraft } from '../data/drafts';
import { useClusters } from '../data/runs';
import { Button } from '../ui/Button';
import { Dialog } from '../ui/Dialog';
import { Form, Mistake, TextField } from '../ui/Form';
import { useOpenRun } from './useOpenRun';

const kinds: Record<string, string> = { startr: 'startR', apt: 'APT', native: 'chunkwatch' };

export function AdoptDialog({ onClose }: { onClose: () => void }) {
  const openRun = useOpenRun();
  const clusters = useClusters().data ?? [];
  const [found, setFound] = useState<AdoptableView | null>(null);
  const { fields, change, discard } = useDraft('adopt', { path: '', cluster: '' });
  const adopt = (body: { path: string; cluster?: string }) => openRun(call('POST /adopt', { body })).then(discard);
  const choose = useMutation({ mutationFn: (path: string) => adopt({ path, cluster: found?.cluster }) });
  async function look() {
    const place = { path: fields.path.trim(), cluster: fields.cluster || undefined };
    const answer = await call('POST /adoptable', { body: place });
    if (answer.isRun) await adopt(place);
    else setFound(answer);
  }
  return (
    <Dialog wide title="Adopt a run" onClose={onClose}>
      <Form verb="Adopt" onCancel={onClose} onSubmit={look}>
        <TextField
          required
          pattern=".*\S.*"
          value={fields.path}
          onChange={({ target }) => change({ path: target.value })}
          label="Folder"
          placeholder="~/scratch/registry"
          hint="A startR suite or its saved startR_exec, a batchtools registry, an APT task, a chunkwatch run, or a folder that holds some."
        />
        <label className="flex flex-col gap-1 font-medium">
          Cluster
          <select
            className="field font-normal"
            value={fields.cluster}
            onChange={({ target }) => change({ cluster: target.value })}
          >
            <option value="">Wherever the folder is</option>
            {clusters.map(({ name }) => (
              <option key={name}>{name}</option>
            ))}
          </select>
        </label>
      </Form>
      {found && (
        <ul aria-label="Runs in the folder" className="divide-y border-t">
          {found.runs.map(({ source, folder, isForeign }) => (
            <li key={folder} className="flex items-center gap-3 py-2">
              <span className="w-20 shrink-0 font-medium">{kinds[source] ?? source}</span>
              <span className="min-w-0 flex-1 text-muted wrap-anywhere">{folder}</span>
              <Button
                small
                busy={choose.isPending && choose.variables === folder}
                onClick={() => choose.mutate(folder)}
              >
                {isForeign ? 'Watch' : 'Open'}
              </Button>
            </li>
          ))}
        </ul>
      )}
      <Mistake error={choose.error} />
    </Dialog>
  );
}
