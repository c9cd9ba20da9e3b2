import type { RunView } from '@/server/model/api/views';
import { mostUrgent } from '@/server/model/attempt/states';
import type { CollectionView } from '@/server/model/run/collection';
import { presenceOf, resultStates } from '@/server/model/run/gaps';
import { Actions } from '../actions/Actions';
import { useKept } from '../data/outputs';
import { showStep } from '../run/address';
import { StateLabel } from '../states/StateLabel';
import { stepName } from '../steps/members';
import { Button } from '../ui/Button';
import { Section } from '../ui/Section';

/** An output with `mergeTo`. */
export function MergedCard({ merge, result }: { merge: RunView; result: CollectionView['mergedTo'][number] }) {
  const { name, path, note } = result;
  // The socket's word comes sooner than the collection's.
  const state = mostUrgent(merge.counts);
  const isMerged = state === 'done' && result.state === 'done';
  const [file] = useKept(merge, name, 0).data?.files ?? [];
  const since = isMerged && file ? resultStates[presenceOf(file)] : null;
  const isCurrent = isMerged && !since;
  return (
    <Section title={name} aside={`${isMerged ? 'Merged' : 'To be merged'} on ${merge.cluster}`}>
      <div className="flex flex-wrap items-center gap-x-3 gap-y-2">
        <StateLabel state={state} />
        <code className={`min-w-0 flex-1 basis-64 text-xs wrap-anywhere select-all ${isCurrent ? '' : 'text-muted'}`}>
          {path}
        </code>
        <div className="flex gap-1">
          <Actions label={`Actions on the merge of ${name}`} target={{ run: merge, counts: merge.counts }} small />
          <Button small onClick={() => showStep(stepName(merge), { chunk: 1 })}>
            Show the job
          </Button>
        </div>
      </div>
      {(!isCurrent || note) && (
        <p className="text-muted wrap-anywhere">
          {!isCurrent && (
            <b className="font-medium text-ink">
              {since ? `The file has been ${since}. ` : 'A file at this path is not current. '}
            </b>
          )}
          {note}
        </p>
      )}
    </Section>
  );
}
