import { useRouter } from 'next/navigation';
import type { RunView } from '@/server/model/api/views';
import { call } from '../data/api';
import { Dialog } from '../ui/Dialog';
import { Form } from '../ui/Form';

export function RemoveDialog({ run, onClose }: { run: RunView; onClose: () => void }) {
  const router = useRouter();
  const remove = async ({ files }: Record<string, string>) => {
    await call('POST /runs/{id}/remove', { params: { id: run.id }, body: { files: files === 'on' } });
    router.push('/');
  };
  return (
    <Dialog title={`Remove ${run.name}?`} onClose={onClose}>
      <Form verb="Remove" onCancel={onClose} onSubmit={remove}>
        <p className="text-muted">It leaves the dashboard, with its history. Merged results stay.</p>
        {run.can.includes('remove-files') && (
          <label className="flex items-baseline gap-2 wrap-anywhere">
            <input type="checkbox" name="files" />
            Also delete its fetched chunks, and {run.folder} on {run.cluster}
          </label>
        )}
      </Form>
    </Dialog>
  );
}
