import { type ComponentProps, useState } from 'react';
import { ClusterTrouble } from '../clusters/ClusterTrouble';
import { Banner } from '../ui/Banner';
import { Button } from '../ui/Button';
import { TextField } from '../ui/Form';
import { type FormProps, type OwnWork, placeOf } from './draft';
import { Editor } from './Editor';
import { FilePicker } from './FilePicker';
import { SendFields } from './SendFields';

const wording = {
  script: {
    noun: 'Script',
    example: 'north:sim/job.sbatch',
    about: 'Its directives become the resources, and each task of its array a chunk.',
    pick: 'Pick a batch script',
    options: 'In place of its directives',
  },
  lines: {
    noun: 'List',
    example: 'north:sim/commands.txt',
    about: 'Each line that is not blank or a comment is a chunk.',
    pick: 'Pick a list of commands',
    options: 'For each command',
  },
};

const whole = { type: 'number', min: 1 };
const fields = 'grid grid-cols-2 gap-3 @lg:grid-cols-3 *:min-w-0';

/** For a batch script or a list of commands, in a file or pasted. */
export function OwnWorkForm({ way, draft, onChange, error, warnings = [] }: FormProps & { way: 'script' | 'lines' }) {
  const work = draft[way];
  const words = wording[way];
  const [isPicking, setPicking] = useState(false);
  const set = (change: Partial<OwnWork>) => onChange({ [way]: { ...work, ...change } });
  const field = (key: Exclude<keyof OwnWork, 'pasted' | 'isPasted'>, props: ComponentProps<typeof TextField>) => (
    <TextField {...props} value={work[key]} onChange={({ target }) => set({ [key]: target.value })} />
  );
  const holder = work.isPasted ? undefined : placeOf(work.path).cluster;
  return (
    <>
      <div className="flex items-start justify-between gap-3">
        <p className="text-muted">{words.about}</p>
        <Button small onClick={() => set({ isPasted: !work.isPasted })}>
          {work.isPasted ? 'Use a file instead' : 'Paste it instead'}
        </Button>
      </div>
      {!work.isPasted ? (
        <div className="grid grid-cols-[minmax(0,1fr)_auto] items-end gap-2">
          {field('path', { label: words.noun, placeholder: `${words.example}, or a path on this machine` })}
          <Button onClick={() => setPicking(true)}>Browse…</Button>
        </div>
      ) : (
        <Editor label={words.noun} text={work.pasted} language="shell" onChange={(pasted) => set({ pasted })} />
      )}
      {isPicking && (
        <FilePicker
          title={words.pick}
          typed={work.path}
          onClose={() => setPicking(false)}
          onPick={(path) => {
            set({ path });
            setPicking(false);
          }}
        />
      )}
      {error && (
        <ClusterTrouble name={holder ?? draft.cluster}>
          <span className="whitespace-pre-wrap">{error.message}</span>
        </ClusterTrouble>
      )}
      {warnings.map((warning) => (
        <Banner key={warning}>{warning}</Banner>
      ))}
      {way === 'script' && field('args', { label: 'Arguments', placeholder: "1994 'two words'" })}
      <div className={fields}>
        {field('name', { label: 'Name' })}
        <SendFields draft={draft} unchosen="Choose for me" fixed={holder} onChange={onChange} />
      </div>
      {field('directory', {
        label: 'Runs in',
        hint: 'A folder on the cluster. A file that lies there runs in its own by default.',
      })}
      <fieldset className="card min-w-0 px-4 pt-2 pb-4">
        <legend className="caption px-1">{words.options}</legend>
        <div className={fields}>
          {field('memory', { label: 'Memory', placeholder: 'as in 4G' })}
          {field('time', { label: 'Time', placeholder: 'as in 1h' })}
          {field('cores', { label: 'Cores', ...whole })}
          {field('queue', { label: 'Queue' })}
          {field('maxRunning', { label: 'Jobs at once', ...whole })}
          {way === 'script'
            ? field('array', { label: 'Array', placeholder: 'as in 1-100' })
            : field('groupBy', { label: 'Commands per job', ...whole })}
        </div>
      </fieldset>
    </>
  );
}
