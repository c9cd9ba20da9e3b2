import { useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import type { ResumeRequest } from '@/server/model/api/requests';
import type { RunView } from '@/server/model/api/views';
import { call } from '../data/api';
import { isLinked } from '../steps/members';
import { Button } from '../ui/Button';
import { Dialog } from '../ui/Dialog';
import { Footer } from '../ui/Form';
import { Outdated } from './Outdated';

interface Props {
  run: RunView;
  action: 'resume' | 'skip';
  request: Pick<ResumeRequest, 'only' | 'redo' | 'unfinished'>;
  question: string;
  verb: string;
  onConfirm: () => void;
  onClose: () => void;
  children: ReactNode;
}

/** Asks once before a change to chunks that later ones may use, and says how many of those would run again. */
export function ChangeDialog({ run, action, request, question, verb, onConfirm, onClose, children }: Props) {
  const dryRun = useQuery({
    queryKey: ['dryRun', run.id, action, request],
    queryFn: () => call(`POST /runs/{id}/${action}`, { params: { id: run.id }, body: { ...request, dryRun: true } }),
    enabled: isLinked(run),
  });
  function confirm() {
    onConfirm();
    onClose();
  }
  return (
    <Dialog title={question} onClose={onClose}>
      {children}
      <Outdated outdated={dryRun.data?.outdated} note={dryRun.data?.note} />
      <Footer error={dryRun.error}>
        <Button onClick={onClose}>Cancel</Button>
        <Button look="primary" busy={dryRun.isLoading} disabled={dryRun.isError} onClick={confirm}>
          {verb}
        </Button>
      </Footer>
    </Dialog>
  );
}
