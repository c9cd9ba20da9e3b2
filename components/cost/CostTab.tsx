import { useCost } from '../data/cost';
import { Placeholder, Unloaded } from '../ui/Placeholder';
import { Fates } from './Fates';
import { Headline } from './Headline';
import { Requests } from './Requests';
import { StepCosts } from './StepCosts';

/** `run` is the id of a whole run, with all of its steps. It only shows, so that a report can hold it. */
export function CostTab({ run }: { run: string }) {
  const query = useCost(run);
  const cost = query.data;
  if (!cost) return <Unloaded what="the cost" query={query} />;
  if (cost.tries === 0)
    return (
      <div className="card">
        <Placeholder title="Nothing used yet">
          <p>Core-hours count from the moment that the first chunk starts. Waiting in the queue costs nothing.</p>
        </Placeholder>
      </div>
    );
  return (
    <>
      <Headline cost={cost} />
      {cost.steps.length > 0 && <StepCosts steps={cost.steps} />}
      <div className={`grid items-start gap-3 ${cost.requests.length > 0 ? '@3xl:grid-cols-2' : ''}`}>
        <Fates cost={cost} />
        {cost.requests.length > 0 && <Requests requests={cost.requests} />}
      </div>
    </>
  );
}
