import { keepPreviousData, useMutation, useQuery } from '@tanstack/react-query';
import { useRef, useState } from 'react';
import { messageOf } from '@/server/model/errors';
import { plural } from '@/server/model/units';
import { Outdated } from '../actions/Outdated';
import { reportCorrection } from '../actions/report';
import type { Target } from '../actions/useAction';
import { call } from '../data/api';
import { keys, refresh } from '../data/client';
import { useDraft } from '../data/drafts';
import { needsFolder } from '../runs/stall';
import { Banner } from '../ui/Banner';
import { Button } from '../ui/Button';
import { Checkbox } from '../ui/Checkbox';
import { Dialog } from '../ui/Dialog';
import { Footer } from '../ui/Form';
import { openDialog } from '../ui/OpenDialog';
import { Unloaded } from '../ui/Placeholder';
import { toastError, withToast } from '../ui/Toasts';
import { Listing } from '../ui/text';
import { useSettled } from '../ui/useSettled';
import { Editor } from './Editor';
import { Remarks } from './Remarks';
import { type RunFileView, SaveChoice, type Saving, saveToFile, Unsaved } from './SaveToFile';
import { useChosen } from './useChosen';

interface Props {
  chosen: ReturnType<typeof useChosen>;
  file: RunFileView;
  onClose: () => void;
}

function Correction({ chosen, file, onClose }: Props) {
  const { run } = chosen;
  const params = { id: run.id };
  // All steps have one file. `base` is the text that the edit began with.
  const draft = useDraft(`correct ${run.step?.whole ?? run.id}`, { text: file.text, base: file.text });
  const { text, base } = draft.fields;
  const isEdited = text !== file.text;
  const [releases, setReleases] = useState(true);
  const [saving, setSaving] = useState<Saving>(null);
  const guarded = releases ? chosen.guarded : 0;
  const only = guarded > 0 ? `${chosen.only},${run.guarded}` : chosen.only;

  const settled = useSettled(text);
  const preview = useQuery({
    queryKey: ['changes', run.id, run.version, settled],
    queryFn: () => call('POST /runs/{id}/resume', { params, body: { update: { text: settled }, only, dryRun: true } }),
    placeholderData: keepPreviousData,
    // An upload may have been corrected in another window.
    refetchOnWindowFocus: 'always',
  });
  const { changes, warnings, added, outdated } = preview.data ?? {};

  const writesAnew = needsFolder(run);
  const whileOpen = useRef<HTMLParagraphElement>(null);
  const apply = useMutation({
    mutationFn: () => call('POST /runs/{id}/resume', { params, body: { update: { text }, only } }),
    onError: (error) => whileOpen.current ?? toastError(error),
    onSuccess(result) {
      onClose();
      draft.discard();
      void refresh(keys.details(run.id));
      // The chunks that waited go on too, so it would be wrong to count only those that were resumed.
      const report = writesAnew ? 'The folder is back, and the run goes on.' : reportCorrection(result);
      void withToast(report, async () => {
        if (saving === null) return report;
        const saved = await saveToFile(run.id, file, saving === 'overwrite').catch((error: unknown) => {
          throw new Error(`${report} ${messageOf(error)}`);
        });
        return `${report} ${saved}`;
      });
    },
  });
  function edit(typed: string) {
    if (typed === file.text) draft.discard();
    else draft.change({ text: typed, base });
    if (apply.isError) apply.reset();
  }

  const count = chosen.count + guarded + (writesAnew ? run.counts.waiting : 0);
  const verb = writesAnew ? 'Write anew' : 'Correct';
  const deeds = [verb, added && `add ${plural(added, 'chunk')}`, count > 0 && `resume ${plural(count, 'chunk')}`];
  const isWorthApplying = changes !== undefined && !preview.error && (writesAnew || changes.length > 0);
  const unchanged = writesAnew ? 'The run file is the same as before.' : 'Nothing has changed yet.';
  return (
    <>
      <p ref={whileOpen} className="text-muted wrap-anywhere">
        {writesAnew && "The run's scripts and uploads are put back on the cluster. "}
        Every chunk that has not started gets this version, with its uploads as they now are in {file.folder}. Done
        chunks stay, and further values on an axis add chunks.
      </p>
      {isEdited && base !== file.text && (
        <Banner>The run has been corrected since you began this edit. Check below that you undo nothing.</Banner>
      )}
      <Unsaved run={run.id} file={file} />
      <Editor text={text} readOnly={apply.isPending} error={preview.error} warnings={warnings} onChange={edit} />
      <Remarks texts={warnings} />
      <Footer
        error={apply.error}
        notes={
          <>
            <div role="region" aria-label="Changes" tabIndex={0} className="max-h-[20dvh] overflow-y-auto empty:hidden">
              {preview.error ? (
                <Remarks texts={[preview.error.message]} />
              ) : (
                changes && <Listing text={changes.join('\n') || unchanged} />
              )}
            </div>
            <Outdated outdated={outdated} />
            {chosen.guarded > 0 && (
              <Checkbox checked={releases} onChange={({ target }) => setReleases(target.checked)}>
                Also release the {plural(chosen.guarded, 'chunk')} held after the first failures
              </Checkbox>
            )}
            {isEdited && <SaveChoice file={file} saving={saving} onChange={setSaving} />}
          </>
        }
      >
        {isEdited && (
          <span className="mr-auto">
            <Button look="quiet" onClick={draft.discard}>
              Discard
            </Button>
          </span>
        )}
        <Button onClick={onClose}>Cancel</Button>
        <Button
          look="primary"
          disabled={!isWorthApplying || settled !== text || preview.isPlaceholderData}
          busy={apply.isPending}
          onClick={() => apply.mutate()}
        >
          {new Intl.ListFormat('en-GB').format(deeds.flatMap((deed) => deed || []))}
        </Button>
      </Footer>
    </>
  );
}

function CorrectDialog({ target, group, onClose }: { target: Target; group: string | null; onClose: () => void }) {
  const chosen = useChosen(target, group);
  const { id, name, version } = chosen.run;
  const file = useQuery({
    queryKey: [...keys.file(id), version],
    queryFn: () => call('GET /runs/{id}/file', { params: { id } }),
    placeholderData: keepPreviousData,
    refetchOnWindowFocus: 'always',
  });
  const title = needsFolder(chosen.run) ? `Write the folder of ${name} anew` : `Correct ${name}`;
  return (
    <Dialog wide tall title={title} onClose={onClose}>
      {file.data ? (
        <Correction chosen={chosen} file={file.data} onClose={onClose} />
      ) : (
        <Unloaded what="the run file" query={file} />
      )}
    </Dialog>
  );
}

/** `group` is the key of the failures that the target is of. */
export const askToCorrect = (target: Target, group: string | null = null) =>
  openDialog((close) => <CorrectDialog target={target} group={group} onClose={close} />);
