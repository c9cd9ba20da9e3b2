import type { ActionResult } from '@/server/model/api/views';
import { describeOutdated } from '@/server/model/steps/outdated';
import { Banner } from '../ui/Banner';

/** What a dry run says of the later chunks. */
export function Outdated({ outdated, note }: Pick<ActionResult, 'outdated' | 'note'>) {
  const text = [note, describeOutdated({ outdated })].filter(Boolean).join(' ');
  return text && <Banner>{text}</Banner>;
}
