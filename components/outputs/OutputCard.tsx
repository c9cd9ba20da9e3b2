import type { CollectionView } from '@/server/model/run/collection';
import type { RunView } from '@/server/model/api/views';
import { usePreview } from '../data/outputs';
import { Unloaded } from '../ui/Placeholder';
import { Section } from '../ui/Section';
import { FirstRows } from './FirstRows';
import { HeatMap } from './HeatMap';
import { ResultFile } from './ResultFile';

/** `name` is an output's, or that of a result which sums up the run. */
export function OutputCard({ run, name, collection }: { run: RunView; name: string; collection: CollectionView }) {
  const query = usePreview(run, name, collection.state);
  const preview = query.data;
  const results = collection.results.filter((one) => (one.output ?? one.name) === name);
  const isOld =
    results.some(({ state }) => state === 'outdated') || collection.gaps.some(({ remedy }) => remedy === 'collect');
  return (
    <Section title={name} aside={results.length > 0 ? undefined : 'Not merged yet'}>
      {results.map((result) => (
        <ResultFile key={result.name} run={run.id} result={result} />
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
