import { useQuery } from '@tanstack/react-query';
import { call } from '../data/api';
import { useClusters } from '../data/runs';
import { Dialog } from '../ui/Dialog';
import { Form, TextField } from '../ui/Form';
import { Unloaded } from '../ui/Placeholder';
import { logIn } from './LoginButton';

const fields = [
  {
    name: 'ssh',
    label: 'Login',
    placeholder: 'me@login.example.org',
    hint: 'Or an alias from ~/.ssh/config. Leave it empty if the scheduler is on this machine.',
  },
  { name: 'port', label: 'Port', placeholder: '22' },
  { name: 'identityFile', label: 'Key file', placeholder: 'as your ssh chooses' },
  {
    name: 'setup',
    label: 'Setup',
    placeholder: 'module load sge',
    hint: 'Shell code that runs after login, if the scheduler needs any.',
  },
  { name: 'workdir', label: 'Work folder', placeholder: '~/chunkwatch', hint: 'The nodes must see it.' },
];

/** Adds a cluster, or with `name` edits one. */
export function ClusterForm({ name, onClose }: { name?: string; onClose: () => void }) {
  const clusters = useClusters().data ?? [];
  const typed = useQuery({
    queryKey: ['settings', name],
    queryFn: () =>
      name ? call('GET /clusters/{name}/settings', { params: { name } }) : Promise.resolve<Record<string, string>>({}),
  });

  async function save({ name: chosen = name ?? '', ...settings }: Record<string, string>) {
    if (!name && clusters.some((cluster) => cluster.name === chosen))
      throw new Error(`Another cluster is named "${chosen}".`);
    await call('POST /clusters/{name}/settings', { params: { name: chosen }, body: settings });
    onClose();
    await logIn(chosen);
  }

  return (
    <Dialog title={name ? `Edit ${name}` : 'Connect a cluster'} onClose={onClose}>
      {typed.data ? (
        <Form verb={name ? 'Save' : 'Connect'} onSubmit={save} onCancel={onClose}>
          {!name && <TextField name="name" label="Name" placeholder="north" required />}
          {/* A field of one line would join the lines of a longer value. */}
          {fields.map((field) => (
            <TextField
              key={field.name}
              {...field}
              defaultValue={typed.data[field.name]}
              disabled={typed.data[field.name]?.trim().includes('\n')}
            />
          ))}
          <p className="caption">This is saved in config.yaml, which takes further settings.</p>
        </Form>
      ) : (
        <Unloaded what="the settings" query={typed} />
      )}
    </Dialog>
  );
}
