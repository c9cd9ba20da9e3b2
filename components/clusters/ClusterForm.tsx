import { useQuery } from '@tanstack/react-query';
import { messageOf } from '@/server/model/errors';
import { call } from '../data/api';
import { useClusters } from '../data/runs';
import { Dialog } from '../ui/Dialog';
import { Form, TextField } from '../ui/Form';
import { capitalise } from '../ui/format';
import { Unloaded } from '../ui/Placeholder';
import { toastError } from '../ui/Toasts';
import { logIn } from './LoginButton';

const fields = {
  name: { label: 'Name', placeholder: 'north' },
  ssh: {
    label: 'Login',
    placeholder: 'me@login.example.org',
    hint: 'Or an alias from ~/.ssh/config. Leave it empty if the scheduler is on this machine.',
  },
  port: { label: 'Port', placeholder: '22' },
  identityFile: { label: 'Key file', placeholder: 'as your ssh chooses' },
  scheduler: { label: 'Scheduler' },
  setup: {
    label: 'Setup',
    placeholder: 'module load sge',
    hint: 'Shell code that runs after login, if the scheduler needs any.',
  },
  workdir: { label: 'Work folder', placeholder: '~/chunkwatch', hint: 'The nodes must see it.' },
  node: {
    label: 'Path of Node',
    placeholder: 'node',
    hint: 'Only mergeTo needs Node.js there. Empty looks for it on the PATH.',
  },
};

const labels = new Map(Object.entries(fields).map(([key, { label }]) => [key, label]));

/** The server names the keys of config.yaml. A mistake elsewhere in that file stays as it is, with its line. */
function inWordsOfForm(message: string): string {
  const [, key = '', problem = ''] = /^(\w+): (.*)/s.exec(message) ?? [];
  if (!labels.has(key)) return message;
  // Quotes at the start hold what was typed.
  const worded = problem.replace(/(?<= )"(\w+)"/g, (_, other: string) => `"${labels.get(other) ?? other}"`);
  return `${labels.get(key)}: ${worded.replace(/Example: \w+: /, 'Example: ')}`;
}

function SchedulerField({ typed = '', choices }: { typed?: string; choices: { name: string; label: string }[] }) {
  return (
    <label className="flex flex-col gap-1">
      <span className="font-medium">{fields.scheduler.label}</span>
      <select name="scheduler" aria-label={fields.scheduler.label} className="field" defaultValue={typed.toLowerCase()}>
        <option value="">Find it after login</option>
        {choices.map(({ name, label }) => (
          <option key={name} value={name}>
            {capitalise(label)}
          </option>
        ))}
      </select>
    </label>
  );
}

/** Adds a cluster, or with `name` edits one. */
export function ClusterForm({ name, onClose }: { name?: string; onClose: () => void }) {
  const clusters = useClusters().data ?? [];
  const loaded = useQuery({
    queryKey: ['settings', name],
    queryFn: async () => ({
      typed: name ? await call('GET /clusters/{name}/settings', { params: { name } }) : {},
      schedulers: await call('GET /schedulers'),
    }),
  });
  const { typed, schedulers = [] } = loaded.data ?? {};

  async function save({ name: given = name ?? '', ...settings }: Record<string, string>) {
    const chosen = given.trim();
    if (!chosen) throw new Error('Name: give the cluster a name. Example: north');
    if (!name && clusters.some((cluster) => cluster.name === chosen))
      throw new Error(`Another cluster is named "${chosen}".`);
    await call('POST /clusters/{name}/settings', { params: { name: chosen }, body: settings }).catch(
      (error: unknown) => {
        throw new Error(inWordsOfForm(messageOf(error)));
      },
    );
    onClose();
    void logIn(chosen).catch(toastError);
  }

  // A field of one line would join the lines of a longer value.
  const field = (key: keyof typeof fields) => (
    <TextField name={key} {...fields[key]} defaultValue={typed?.[key]} disabled={typed?.[key]?.trim().includes('\n')} />
  );

  return (
    <Dialog title={name ? `Edit ${name}` : 'Connect a cluster'} onClose={onClose}>
      {typed ? (
        <Form draft={`cluster ${name ?? ''}`} verb={name ? 'Save' : 'Connect'} onSubmit={save} onCancel={onClose}>
          {!name && <TextField name="name" {...fields.name} required />}
          {field('ssh')}
          <div className="grid grid-cols-[1fr_3fr] gap-3 *:min-w-0">
            {field('port')}
            {field('identityFile')}
          </div>
          <div className="grid grid-cols-2 gap-3 *:min-w-0">
            <SchedulerField typed={typed.scheduler} choices={schedulers} />
            {field('workdir')}
          </div>
          {field('setup')}
          {field('node')}
          <p className="caption">This is saved in config.yaml, which takes further settings.</p>
        </Form>
      ) : (
        <Unloaded what="the settings" query={loaded} />
      )}
    </Dialog>
  );
}
