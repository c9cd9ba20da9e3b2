import { useQuery } from '@tanstack/react-query';
import { useRouter } from 'next/navigation';
import { useState } from 'react';
import type { RunView } from '@/server/model/api/views';
import { call } from '../data/api';
import { Banner } from '../ui/Banner';
import { Dialog } from '../ui/Dialog';
import { Form, Mistake } from '../ui/Form';

export function RemoveDialog({ run, onClose }: { run: RunView; onClose: () => void }) {
  const router = useRouter();
  const [files, setFiles] = useState(false);
  const params = { id: run.id };
  const query = useQuery({
    queryKey: ['losses', run.id],
    queryFn: () => call('GET /runs/{id}/losses', { params }),
    enabled: files,
    gcTime: 0,
  });
  const losses = (files && query.data) || [];
  const remove = async () => {
    if (files && !query.data)
      throw query.error ?? new Error('What would be lost is still being checked. Try again in a moment.');
    await call('POST /runs/{id}/remove', {
      params,
      body: { files, discard: losses.some(({ needsDiscard }) => needsDiscard) },
    });
    router.push('/');
  };
  return (
    <Dialog title={`Remove ${run.name}?`} onClose={onClose}>
      <Form verb={losses.length > 0 ? 'Remove, and lose them' : 'Remove'} onCancel={onClose} onSubmit={remove}>
        <p className="text-muted">It leaves the dashboard, with its history. Merged results stay.</p>
        {run.can.includes('remove-files') && (
          <label className="flex items-baseline gap-2 wrap-anywhere">
            <input type="checkbox" checked={files} onChange={({ target }) => setFiles(target.checked)} />
            Also delete its fetched chunks, and {run.folder} on {run.cluster}
          </label>
        )}
        {files && query.isPending && <p className="caption">Checking what would be lost…</p>}
        {files && <Mistake error={query.error} />}
        {losses.map(({ text }) => (
          <Banner key={text}>{text}</Banner>
        ))}
      </Form>
    </Dialog>
  );
}
