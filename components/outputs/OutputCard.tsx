import type { CollectionView } from '@/server/model/run/collection';
import type { RunView } from '@/server/model/api/views';
import type { Axis } from '@/server/model/run/axes';
import { usePreview } from '../data/outputs';
import { Unloaded } from '../ui/Placeholder';
import { Section } from '../ui/Section';
import { FirstRows } from './FirstRows';
import { HeatMap } from './HeatMap';
import { ResultFile } from './ResultFile';

interface Props {
  run: RunView;
  axes: Axis[];
  /** An output's, or that of a result which sums up the run. */
  name: string;
  collection: CollectionView;
}

export function OutputCard({ run, axes, name, collection }: Props) {
  const query = usePreview(run, name, collection.state);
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
      {preview?.kind === 'heat' && <HeatMap {...preview} />}
      {preview?.kind === 'table' && <FirstRows label={`First rows of ${name}`} rows={preview.rows} />}
      {isOld && results.length > 0 && preview && preview.kind !== 'none' && (
        <p className="caption">The preview shows the chunks as they are now, which the next merge will hold.</p>
      )}
    </Section>
  );
}
