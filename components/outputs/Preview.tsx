import { useState } from 'react';
import type { RunView } from '@/server/model/api/views';
import type { CollectionView } from '@/server/model/run/collection';
import type { SliceChoice } from '@/server/model/run/slices';
import { usePreview } from '../data/outputs';
import { Unloaded } from '../ui/Placeholder';
import { useSettled } from '../ui/useSettled';
import { FirstRows } from './FirstRows';
import { HeatMap } from './HeatMap';
import { SliceChoices } from './SliceChoices';

interface Props {
  run: RunView;
  name: string;
  stage: CollectionView['state'];
  /** A result stands beside it that holds other chunks. */
  isAhead: boolean;
}

export function Preview({ run, name, stage, isAhead }: Props) {
  const [choice, setChoice] = useState<SliceChoice>({});
  // Each slice takes a thread to make, so a slider's steps on the way are passed over.
  const query = usePreview(run, name, stage, useSettled(choice, 150));
  const preview = query.data;
  if (!preview) return <Unloaded what="the preview" query={query} />;
  if (preview.kind === 'none') return <p className="text-muted wrap-anywhere">{preview.why}</p>;
  return (
    <>
      {preview.kind === 'table' && <FirstRows label={`First rows of ${name}`} rows={preview.rows} />}
      {preview.kind === 'heat' && <SliceChoices view={preview} choice={choice} onChange={setChoice} />}
      {preview.kind === 'heat' && <HeatMap view={preview} />}
      {isAhead && (
        <p className="caption">The preview shows the chunks as they are now, which the next merge will hold.</p>
      )}
    </>
  );
}
