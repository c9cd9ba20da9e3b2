import type { RunView } from '@/server/model/api/views';
import type { CollectRequest } from '@/server/model/run/collection';
import { call } from '../data/api';
import { keys, refresh } from '../data/client';
import { download } from '../data/outputs';
import { withToast } from '../ui/Toasts';

export const collect = ({ id, state }: RunView, request: CollectRequest = {}) =>
  void withToast('Collecting…', async () => {
    await call('POST /runs/{id}/collect', { params: { id }, body: request });
    await refresh(keys.collection(id));
    return state === 'running' && !request.partial ? 'It will be collected when it ends.' : 'Collecting has begun.';
  });

export const saveResult = (run: string, name: string) =>
  void withToast('Preparing…', () => download(run, name).then(() => `Downloading ${name}.`));

export const cancelCollecting = ({ id }: RunView) =>
  void withToast('Cancelling…', async () => {
    const { cancelled } = await call('POST /runs/{id}/collect/cancel', { params: { id } });
    await refresh(keys.collection(id));
    return cancelled ? 'Cancelled. What has been fetched stays.' : 'Collecting had already ended.';
  });
