import type { RunView } from '@/server/model/api/views';
import type { Axis } from '@/server/model/run/axes';
import { useCollection } from '../data/outputs';
import { Placeholder, Unloaded } from '../ui/Placeholder';
import { Collecting } from './Collecting';
import { KeptCard } from './KeptCard';
import { OutputCard } from './OutputCard';

export function OutputsTab({ run, axes }: { run: RunView; axes: Axis[] }) {
  const query = useCollection(run.id);
  const collection = query.data;
  if (!collection) return <Unloaded what="the outputs" query={query} />;
  const { outputs, results, kept } = collection;
  if (outputs.length + kept.length === 0) {
    return (
      <Placeholder title="This run has no outputs to fetch">
        <p>A run file names them, and each chunk writes them into $CHUNK_OUT.</p>
        <code>{'outputs: {tos: {file: tos.rds}}'}</code>
      </Placeholder>
    );
  }
  return (
    <div className="flex flex-col gap-3">
      {outputs.length > 0 && <Collecting run={run} axes={axes} collection={collection} />}
      {[...new Set([...outputs, ...results.map(({ output, name }) => output ?? name)])].map((name) => (
        <OutputCard key={name} run={run} axes={axes} name={name} collection={collection} />
      ))}
      {kept.map((output) => (
        <KeptCard key={output.name} run={run} axes={axes} {...output} />
      ))}
    </div>
  );
}
