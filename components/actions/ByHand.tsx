import type { ActionResult } from '@/server/model/api/views';
import { createStore, useStore } from '../data/store';
import { Button } from '../ui/Button';
import { Dialog } from '../ui/Dialog';
import { Listing } from '../ui/text';

/** The last result that left jobs for the user to submit. */
export const leftByHand = createStore<ActionResult | null>(null);

export function ByHand() {
  const result = useStore(leftByHand);
  const close = () => leftByHand.set(null);
  if (!result?.byHand) return null;
  return (
    <Dialog title="Left for you to submit" onClose={close}>
      <p className="text-muted">{result.note}</p>
      <Listing text={result.byHand} />
      <div className="flex justify-end gap-2">
        <Button onClick={close}>Close</Button>
        <Button look="primary" onClick={() => void navigator.clipboard.writeText(result.byHand ?? '').then(close)}>
          Copy the list
        </Button>
      </div>
    </Dialog>
  );
}
