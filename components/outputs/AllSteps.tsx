import type { RunView } from '@/server/model/api/views';
import type { CollectionView } from '@/server/model/run/collection';
import { useCollection } from '../data/outputs';
import { showStep } from '../run/address';
import { stepName, titleOf } from '../steps/members';
import { Button } from '../ui/Button';
import { cancelCollecting, collect } from './collect';

const activities: Partial<Record<CollectionView['state'], string>> = {
  waiting: 'Each is collected when it ends.',
  fetching: 'Fetching…',
  merging: 'Merging…',
};

/** Leads to the steps that have outputs, and collects them all. With none but the one on show, it has nothing to add. */
export function AllSteps({ whole, shown }: { whole: RunView; shown: RunView }) {
  const collection = useCollection(whole.id).data;
  if (!collection) return null;
  const { state, outputs, results, kept, mergedTo, removed, progress } = collection;
  const noteOn = (step: RunView) => {
    const isOwn = (entry: { step?: string }) => entry.step === stepName(step);
    if (step.collection.merged && results.some(isOwn)) return 'collected';
    if (step.collection.folder !== null && outputs.length > 0) return 'to collect';
    return [...kept, ...mergedTo].some(isOwn) ? `on ${step.cluster}` : null;
  };
  const steps = (whole.steps ?? []).filter(noteOn);
  if (steps.every(({ id }) => id === shown.id)) return null;
  return (
    <section aria-label="Outputs of all steps" className="card flex flex-wrap items-center gap-2 px-4 py-2.5">
      <div className="flex min-w-0 flex-1 basis-56 flex-wrap items-center gap-x-3 gap-y-1">
        <span className="text-muted">Steps with outputs</span>
        {steps.map((step) => (
          <button
            key={step.id}
            type="button"
            className="h-6 truncate hover:underline"
            onClick={() => showStep(stepName(step))}
          >
            <b className="font-semibold">{titleOf(step)}</b> <span className="caption">{noteOn(step)}</span>
          </button>
        ))}
      </div>
      <span className="caption">{activities[state]}</span>
      {(state === 'waiting' || state === 'fetching') && (
        <Button onClick={() => cancelCollecting(whole)}>Cancel all</Button>
      )}
      {outputs.length > 0 && !removed && (
        <Button disabled={progress !== null} onClick={() => collect(whole)}>
          Collect all steps
        </Button>
      )}
    </section>
  );
}
