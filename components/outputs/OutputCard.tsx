import type { CollectionView } from '@/server/model/run/collection';
import type { RunView } from '@/server/model/api/views';
import type { Axis } from '@/server/model/run/axes';
import { Section } from '../ui/Section';
import { Preview } from './Preview';
import { ResultFile } from './ResultFile';
import { ShowPictures } from './ShowPictures';

interface Props {
  run: RunView;
  axes: Axis[];
  /** An output's, or that of a result which sums up the run. */
  name: string;
  collection: CollectionView;
}

export function OutputCard({ run, axes, name, collection }: Props) {
  const results = collection.results.filter((one) => (one.output ?? one.name) === name);
  const isOld =
    results.some(({ state }) => state === 'outdated') || collection.gaps.some(({ remedy }) => remedy === 'collect');
  return (
    <Section title={name} aside={results.length > 0 ? undefined : 'Not merged yet'}>
      {results.map((result) => (
        <ResultFile key={result.name} run={run.id} axes={axes} result={result} />
      ))}
      {run.pictures.includes(name) ? (
        <ShowPictures output={name} />
      ) : (
        <Preview run={run} name={name} stage={collection.state} isAhead={isOld && results.length > 0} />
      )}
    </Section>
  );
}
