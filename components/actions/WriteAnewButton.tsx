import { useState } from 'react';
import type { RunView } from '@/server/model/api/views';
import { CorrectDialog } from '../editor/CorrectDialog';
import { Button } from '../ui/Button';

/** As `resume --update`, for a run whose folder is gone. */
export function WriteAnewButton({ run }: { run: RunView }) {
  const [isOpen, setOpen] = useState(false);
  return (
    <>
      <Button small look="primary" onClick={() => setOpen(true)}>
        Write it anew…
      </Button>
      {isOpen && <CorrectDialog target={{ run, counts: run.counts }} onClose={() => setOpen(false)} />}
    </>
  );
}
