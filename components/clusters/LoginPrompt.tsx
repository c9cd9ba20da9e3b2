import { call } from '../data/api';
import { useClusters } from '../data/runs';
import { Spinner } from '../ui/Button';
import { Dialog } from '../ui/Dialog';
import { Form, TextField } from '../ui/Form';
import { Listing } from '../ui/text';

/** A login's question, over whichever page is open. */
export function LoginPrompt() {
  const cluster = useClusters().data?.find(({ prompt }) => prompt);
  if (!cluster?.prompt) return null;
  const { id, kind, text } = cluster.prompt;
  const send = (answer: string | null) =>
    call('POST /clusters/{name}/answer', { params: { name: cluster.name }, body: { id, answer } });
  const cancel = () => void send(null).catch(() => {});
  return (
    <Dialog key={id} title={`Log in to ${cluster.name}`} onClose={cancel}>
      {kind === 'notice' && (
        <p className="flex items-center gap-2 wrap-anywhere">
          <Spinner /> {text}
        </p>
      )}
      {kind === 'host-key' && (
        <Form verb="Trust this key" onSubmit={() => send('yes')} onCancel={cancel}>
          <Listing text={text} />
          <p className="text-muted">
            Compare it with the key that the site publishes. It is then added to your known hosts.
          </p>
        </Form>
      )}
      {(kind === 'secret' || kind === 'text') && (
        <Form verb="Continue" onSubmit={({ answer }) => send(answer ?? '')} onCancel={cancel}>
          <TextField
            name="answer"
            label={text}
            type={kind === 'secret' ? 'password' : 'text'}
            hint="It goes to the login, and is never stored."
          />
        </Form>
      )}
    </Dialog>
  );
}
