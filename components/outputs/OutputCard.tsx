import { useState } from 'react';
import type { CollectionView } from '@/server/model/run/collection';
import type { RunView } from '@/server/model/api/views';
import type { Axis } from '@/server/model/run/axes';
import type { SliceChoice } from '@/server/model/run/slices';
import { usePreview } from '../data/outputs';
import { Unloaded } from '../ui/Placeholder';
import { Section } from '../ui/Section';
import { useSettled } from '../ui/useSettled';
import { FirstRows } from './FirstRows';
import { HeatMap } from './HeatMap';
import { ResultFile } from './ResultFile';
import { SliceChoices } from './SliceChoices';

interface Props {
  run: RunView;
  axes: Axis[];
  /** An output's, or that of a result which sums up the run. */
  name: string;
  collection: CollectionView;
}

export function OutputCard({ run, axes, name, collection }: Props) {
  const [choice, setChoice] = useState<SliceChoice>({});
  // Each slice takes a thread to make, so a slider's steps on the way are passed over.
  const query = usePreview(run, name, collection.state, useSettled(choice, 150));
  const preview = query.data;
  const results = collection.results.filter((one) => (one.output ?? one.name) === name);
  const isOld =
    results.some(({ state }) => state === 'outdated') || collection.gaps.some(({ remedy }) => remedy === 'collect');
  return (
    <Section title={name} aside={results.length > 0 ? undefined : 'Not merged yet'}>
      {results.map((result) => (
        <ResultFile key={result.name} run={run.id} axes={axes} result={result} />
      ))}
      {!preview && <Unloaded what="the preview" query={query} />}
      {preview?.kind === 'none' && <p className="text-muted wrap-anywhere">{preview.why}</p>}
      {preview?.kind === 'heat' && (
        <>
          <SliceChoices view={preview} choice={choice} onChange={setChoice} />
          <HeatMap view={preview} />
        </>
      )}
      {preview?.kind === 'table' && <FirstRows label={`First rows of ${name}`} rows={preview.rows} />}
      {isOld && results.length > 0 && preview && preview.kind !== 'none' && (
        <p className="caption">The preview shows the chunks as they are now, which the next merge will hold.</p>
      )}
    </Section>
  );
}
