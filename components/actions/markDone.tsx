import type { RunView } from '@/server/model/api/views';
import { plural } from '@/server/model/units';
import { call } from '../data/api';
import { Banner } from '../ui/Banner';
import { Dialog } from '../ui/Dialog';
import { Form } from '../ui/Form';
import { openDialog } from '../ui/OpenDialog';
import { toastError, withToast } from '../ui/Toasts';

/** Asks first if that would leave a gap in a result. */
export async function markDone({ id }: RunView, only: string): Promise<void> {
  const send = (dryRun: boolean) => call('POST /runs/{id}/done', { params: { id }, body: { only, dryRun } });
  const mark = () =>
    withToast('Marking…', async () => {
      const { reached, note } = await send(false);
      if (reached === 0) throw new Error(`No chunk was marked done. ${note ?? ''}`);
      return `Marked ${plural(reached, 'chunk')} done. ${note ?? ''}`;
    });
  const planned = await send(true).catch(toastError);
  if (!planned) return;
  const { reached, warnings } = planned;
  if (!warnings) return mark();
  openDialog((close) => (
    <Dialog title={`Mark ${plural(reached, 'chunk')} as done?`} onClose={close}>
      <Form verb="Mark as done anyway" onCancel={close} onSubmit={() => mark().then(close)}>
        {warnings.map((warning) => (
          <Banner key={warning}>{warning}</Banner>
        ))}
        <p className="text-muted">Resume a chunk to have it write its outputs, or skip it to go on without them.</p>
      </Form>
    </Dialog>
  ));
}
