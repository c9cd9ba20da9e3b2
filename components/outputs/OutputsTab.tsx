import type { RunView } from '@/server/model/api/views';
import type { Grid } from '../data/grid';
import { useCollection } from '../data/outputs';
import type { RunScope } from '../run/scope';
import { mergedStep } from '../steps/members';
import { Placeholder, Unloaded } from '../ui/Placeholder';
import { AllSteps } from './AllSteps';
import { Collecting } from './Collecting';
import { KeptCard } from './KeptCard';
import { MergedCard } from './MergedCard';
import { OutputCard } from './OutputCard';

function MergedOutputs({ step: { id, merge } }: { step: RunView }) {
  const results = useCollection(id).data?.mergedTo;
  return merge && results?.map((result) => <MergedCard key={result.name} merge={merge} result={result} />);
}

function Outputs({ run, grid }: { run: RunView; grid: Grid }) {
  const { axes } = grid;
  const query = useCollection(run.id);
  const collection = query.data;
  if (!collection) return <Unloaded what="the outputs" query={query} />;
  const { outputs, results, kept, mergedTo } = collection;
  if (outputs.length + kept.length + mergedTo.length === 0) {
    return (
      <Placeholder title={`This ${run.step ? 'step' : 'run'} has no outputs to fetch`}>
        <p>A run file names them, and each chunk writes them into $CHUNK_OUT.</p>
        <code>{'outputs: {tos: {file: tos.rds}}'}</code>
      </Placeholder>
    );
  }
  return (
    <>
      {outputs.length > 0 && <Collecting run={run} grid={grid} collection={collection} />}
      {[...new Set([...outputs, ...results.map(({ output, name }) => output ?? name)])].map((name) => (
        <OutputCard key={name} run={run} axes={axes} name={name} collection={collection} />
      ))}
      {kept.map((output) => (
        <KeptCard key={output.name} run={run} axes={axes} {...output} />
      ))}
    </>
  );
}

export function OutputsTab({ scope: { whole, run, grid } }: { scope: RunScope }) {
  const merged = mergedStep(whole, run);
  const step = merged ?? run;
  return (
    <div className="flex flex-col gap-3">
      {whole.steps && <AllSteps whole={whole} shown={step} />}
      {!merged && <Outputs key={run.id} run={run} grid={grid} />}
      {step.merge && <MergedOutputs step={step} />}
    </div>
  );
}
