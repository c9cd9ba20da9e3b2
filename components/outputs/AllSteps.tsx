import type { RunView } from '@/server/model/api/views';
import type { CollectionView } from '@/server/model/run/collection';
import { useCollections } from '../data/outputs';
import { showStep } from '../run/address';
import { stepName, titleOf } from '../steps/members';
import { Button } from '../ui/Button';
import { cancelCollecting, collect } from './collect';

const activities: Record<CollectionView['state'], string> = {
  idle: 'to collect',
  waiting: 'collected when it ends',
  fetching: 'fetching…',
  merging: 'merging…',
  merged: 'collected',
  failed: 'not collected',
};

/** Null for a step without outputs. */
function noteOn(step: RunView, { state, outputs, kept, mergedTo }: CollectionView): string | null {
  if (outputs.length === 0) return kept.length + mergedTo.length > 0 ? `on ${step.cluster}` : null;
  return state === 'merged' && !step.collection.merged ? 'to collect again' : activities[state];
}

/** Leads to the steps that have outputs, and collects them all. With none but the one on show, it has nothing to add. */
export function AllSteps({ whole, shown }: { whole: RunView; shown: RunView }) {
  const all = whole.steps ?? [];
  const answers = useCollections(all);
  const steps = all.flatMap((step, i) => {
    const collection = answers[i]?.data;
    const note = collection && noteOn(step, collection);
    return note ? { step, collection, note } : [];
  });
  if (steps.every(({ step }) => step.id === shown.id)) return null;
  const some = (holds: (collection: CollectionView) => boolean) => steps.some(({ collection }) => holds(collection));
  return (
    <section aria-label="Outputs of all steps" className="card flex flex-wrap items-center gap-2 px-4 py-2.5">
      <div className="flex min-w-0 flex-1 basis-56 flex-wrap items-center gap-x-3 gap-y-1">
        <span className="text-muted">Steps with outputs</span>
        {steps.map(({ step, note }) => (
          <button
            key={step.id}
            type="button"
            className="h-6 truncate hover:underline"
            onClick={() => showStep(stepName(step))}
          >
            <b className="font-semibold">{titleOf(step)}</b> <span className="caption">{note}</span>
          </button>
        ))}
      </div>
      {some(({ state }) => state === 'waiting' || state === 'fetching') && (
        <Button onClick={() => cancelCollecting(whole)}>Cancel all</Button>
      )}
      {some(({ outputs, removed }) => outputs.length > 0 && !removed) && (
        <Button disabled={some(({ progress }) => progress !== null)} onClick={() => collect(whole)}>
          Collect all steps
        </Button>
      )}
    </section>
  );
}
