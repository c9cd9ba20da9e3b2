import { useClusters } from '../data/runs';
import { TextField } from '../ui/Form';
import type { Draft } from './draft';

interface Props {
  draft: Draft;
  /** What choosing no cluster means. */
  unchosen: string;
  /** The cluster on which the file lies, and so must run. */
  fixed?: string;
  onChange: (change: Partial<Draft>) => void;
}

/** Where a run goes, and how much of it starts. */
export function SendFields({ draft, unchosen, fixed, onChange }: Props) {
  const clusters = useClusters().data ?? [];
  return (
    <>
      <label className="flex flex-col gap-1">
        <span className="font-medium">Cluster</span>
        <select
          className="field disabled:text-muted"
          value={fixed ?? draft.cluster}
          disabled={fixed !== undefined}
          onChange={({ target }) => onChange({ cluster: target.value })}
        >
          <option value="">{unchosen}</option>
          {clusters.map(({ name }) => (
            <option key={name}>{name}</option>
          ))}
        </select>
      </label>
      <TextField
        label="Try only"
        placeholder="1-3, or task=0"
        hint="The rest are held"
        value={draft.trial}
        onChange={({ target }) => onChange({ trial: target.value })}
      />
    </>
  );
}
