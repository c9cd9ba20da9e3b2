import type { NotifyView } from '@/server/model/api/notify-views';
import { messageOf } from '@/server/model/errors';
import { call } from '../data/api';
import { Checkbox } from '../ui/Checkbox';
import { Dialog } from '../ui/Dialog';
import { Form, TextField } from '../ui/Form';
import { capitalise } from '../ui/format';

/** The page is never given the webhook's address, so an empty field keeps it. */
export function NotifyForm({ view, onClose }: { view: NotifyView; onClose: () => void }) {
  async function save({ webhook = '', mail, command, removeWebhook }: Record<string, string>) {
    const body = { webhook: webhook.trim() || (removeWebhook ? '' : undefined), mail, command };
    await call('POST /notify/settings', { body }).catch((error: unknown) => {
      throw new Error(capitalise(messageOf(error)).replace(/Example: \w+: /, 'Example: '));
    });
    onClose();
  }

  return (
    <Dialog title="Where messages go" onClose={onClose}>
      <Form draft="messages" verb="Save" onSubmit={save} onCancel={onClose}>
        <TextField
          name="webhook"
          label="Webhook"
          placeholder={view.webhook ? `Empty keeps the one at ${view.webhook}` : 'https://ntfy.sh/your-topic'}
          hint="Of Slack, Mattermost, ntfy or your own. Its address is a secret, and is not shown again."
        />
        {view.webhook && <Checkbox name="removeWebhook">Remove the webhook</Checkbox>}
        <TextField
          name="mail"
          label="Mail"
          placeholder="me@example.org"
          defaultValue={view.mail ?? ''}
          hint="Each run’s cluster sends it, so there is no mail server to set up."
        />
        <TextField
          name="command"
          label="Command"
          placeholder="./tell.sh"
          defaultValue={view.command ?? ''}
          // A field of one line would join the lines of a longer value.
          disabled={view.command?.trim().includes('\n')}
          hint="Runs on this machine, in the folder of config.yaml, and reads the message as JSON."
        />
      </Form>
    </Dialog>
  );
}
