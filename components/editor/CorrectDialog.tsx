import { keepPreviousData, useQuery } from '@tanstack/react-query';
import { useState } from 'react';
import { plural } from '@/server/model/units';
import { Outdated } from '../actions/Outdated';
import { reach, type Target, useAction } from '../actions/useAction';
import { call } from '../data/api';
import { needsFolder } from '../runs/stall';
import { Button } from '../ui/Button';
import { Dialog } from '../ui/Dialog';
import { Footer } from '../ui/Form';
import { Unloaded } from '../ui/Placeholder';
import { Listing } from '../ui/text';
import { useSettled } from '../ui/useSettled';
import { Editor } from './Editor';

interface Props {
  target: Target;
  onClose: () => void;
}

function Correction({ target, onClose, typed, folder }: Props & { typed: string; folder: string }) {
  const [text, setText] = useState(typed);
  const settled = useSettled(text);
  const { run, only } = target;
  const preview = useQuery({
    queryKey: ['changes', settled],
    queryFn: () =>
      call('POST /runs/{id}/resume', {
        params: { id: run.id },
        body: { update: { text: settled }, only: only?.(), dryRun: true },
      }),
    placeholderData: keepPreviousData,
    // An upload may have been corrected in another window.
    refetchOnWindowFocus: 'always',
  });
  const { changes, warnings, added, outdated } = preview.data ?? {};
  const { send } = useAction('resume', target);
  const writesAnew = needsFolder(run);
  const count = reach('resume', target.counts) + (writesAnew ? run.counts.waiting : 0);
  const verb = writesAnew ? 'Write anew' : 'Correct';
  const deeds = [verb, added && `add ${plural(added, 'chunk')}`, count > 0 && `resume ${plural(count, 'chunk')}`];
  const isWorthApplying = changes !== undefined && (writesAnew || changes.length > 0);
  const unchanged = writesAnew ? 'The run file is the same as before.' : 'Nothing has changed yet.';
  const apply = () => {
    send({ update: { text }, raise: true });
    onClose();
  };
  return (
    <>
      <p className="text-muted wrap-anywhere">
        {writesAnew && "The run's scripts and uploads are put back on the cluster. "}
        Every chunk that has not started gets this version, with its uploads as they now are in {folder}. Done chunks
        stay, and further values on an axis add chunks.
      </p>
      <Editor text={text} error={preview.error} warnings={warnings} onChange={setText} />
      <Footer
        notes={
          <>
            {changes && (
              <div role="region" aria-label="Changes" tabIndex={0} className="max-h-[20dvh] overflow-y-auto">
                <Listing text={changes.join('\n') || unchanged} />
              </div>
            )}
            <Outdated outdated={outdated} />
          </>
        }
      >
        <Button onClick={onClose}>Cancel</Button>
        <Button
          look="primary"
          disabled={!isWorthApplying || settled !== text || preview.isPlaceholderData}
          onClick={apply}
        >
          {new Intl.ListFormat('en-GB').format(deeds.flatMap((deed) => deed || []))}
        </Button>
      </Footer>
    </>
  );
}

export function CorrectDialog(props: Props) {
  const { id, name } = props.target.run;
  const file = useQuery({
    queryKey: ['file', id],
    queryFn: () => call('GET /runs/{id}/file', { params: { id } }),
  });
  const title = needsFolder(props.target.run) ? `Write the folder of ${name} anew` : `Correct ${name}`;
  return (
    <Dialog wide title={title} onClose={props.onClose}>
      {file.data ? (
        <Correction {...props} typed={file.data.text} folder={file.data.folder} />
      ) : (
        <Unloaded what="the run file" query={file} />
      )}
    </Dialog>
  );
}
