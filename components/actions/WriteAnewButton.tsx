import type { RunView } from '@/server/model/api/views';
import { askToCorrect } from '../editor/CorrectDialog';
import { Button } from '../ui/Button';

/** As `resume --update`, for a run whose folder is gone. */
export function WriteAnewButton({ run }: { run: RunView }) {
  return (
    <Button small look="primary" onClick={() => askToCorrect({ run, counts: run.counts })}>
      Write it anew…
    </Button>
  );
}
