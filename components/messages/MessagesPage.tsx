'use client';

import { useMutation } from '@tanstack/react-query';
import { useState } from 'react';
import type { NotifyView } from '@/server/model/api/notify-views';
import { call } from '../data/api';
import { useNotify } from '../data/notify';
import { useClusters } from '../data/runs';
import { Banner } from '../ui/Banner';
import { Button } from '../ui/Button';
import { Facts } from '../ui/Facts';
import { Mistake } from '../ui/Form';
import { Page } from '../ui/Page';
import { Unloaded } from '../ui/Placeholder';
import { Section } from '../ui/Section';
import { toastError } from '../ui/Toasts';
import { Code } from '../ui/text';
import { Deliveries } from './Deliveries';
import { failing } from './failing';
import { NotifyForm } from './NotifyForm';

const isSetUp = ({ webhook, mail, command }: NotifyView) => (webhook ?? mail ?? command) !== null;
const off = <span className="text-muted">Off</span>;

function Troubles({ view }: { view: NotifyView }) {
  const retry = (
    <Button small onClick={() => void call('POST /notify/retry').catch(toastError)}>
      Try now
    </Button>
  );
  return (
    <>
      {view.problem && <Banner>{view.problem}</Banner>}
      {failing(view.messages).map(({ channel, state, problem }) => (
        <Banner key={channel} action={state === 'pending' && retry}>
          <b className="font-semibold">Messages by {channel} are not getting through.</b> {problem}
        </Banner>
      ))}
    </>
  );
}

function Test({ hasMail }: { hasMail: boolean }) {
  const names = (useClusters().data ?? []).map(({ name }) => name);
  const [chosen, choose] = useState<string>();
  const cluster = chosen ?? names.find((name) => name !== 'local') ?? names[0];
  const test = useMutation({ mutationFn: () => call('POST /notify/test', { body: { cluster } }) });
  return (
    <div className="flex flex-wrap items-center gap-x-3 gap-y-2">
      <Button busy={test.isPending} onClick={() => test.mutate()}>
        Send a test
      </Button>
      {hasMail && names.length > 1 && (
        <label className="flex items-center gap-2 text-muted">
          Mail through
          <select className="field" value={cluster} onChange={({ target }) => choose(target.value)}>
            {names.map((name) => (
              <option key={name}>{name}</option>
            ))}
          </select>
        </label>
      )}
      <Mistake error={test.error} />
    </div>
  );
}

function Settings({ view }: { view: NotifyView }) {
  const facts = {
    Webhook: view.webhook === null ? off : `At ${view.webhook}`,
    Mail: view.mail ?? off,
    Command: view.command === null ? off : <span className="font-mono text-xs">{view.command}</span>,
  };
  return (
    <Section title="Where they go">
      <p className="text-muted">
        You are told when a run ends, when its first chunk fails, and when its cluster needs a login. A run file’s own{' '}
        <Code>notify</Code> wins over these settings.
      </p>
      <Facts facts={facts} className="@xl:grid-cols-3" />
      {isSetUp(view) && <Test hasMail={view.mail !== null} />}
    </Section>
  );
}

export function MessagesPage() {
  const query = useNotify();
  const view = query.data;
  const [isEditing, setEditing] = useState(false);
  const edit = view && (
    <Button look={isSetUp(view) ? 'plain' : 'primary'} onClick={() => setEditing(true)}>
      {isSetUp(view) ? 'Edit' : 'Set up messages'}
    </Button>
  );
  return (
    <Page title="Messages" tools={edit}>
      {view ? (
        <>
          <Troubles view={view} />
          <Settings view={view} />
          <Deliveries messages={view.messages} />
          {isEditing && <NotifyForm view={view} onClose={() => setEditing(false)} />}
        </>
      ) : (
        <Unloaded what="the messages" query={query} />
      )}
    </Page>
  );
}
