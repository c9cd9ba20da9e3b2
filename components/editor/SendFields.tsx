import { useClusters, useRuns } from '../data/runs';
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

/** Where a run goes, how much of it starts, and when. */
export function SendFields({ draft, unchosen, fixed, onChange }: Props) {
  const clusters = useClusters().data ?? [];
  const unfinished = (useRuns().data ?? []).filter(({ id, state }) => state !== 'done' || id === draft.after);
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
      {unfinished.length > 0 && (
        <label className="flex flex-col gap-1">
          <span className="font-medium">Start</span>
          <select className="field" value={draft.after} onChange={({ target }) => onChange({ after: target.value })}>
            <option value="">At once</option>
            {unfinished.map(({ id, name }) => (
              <option key={id} value={id}>
                After {name} ({id})
              </option>
            ))}
          </select>
        </label>
      )}
    </>
  );
}
