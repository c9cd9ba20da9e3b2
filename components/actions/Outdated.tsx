import type { ActionResult } from '@/server/model/api/views';
import { Banner } from '../ui/Banner';
import { describeOutdated } from './report';

/** What a dry run says of the later chunks. */
export function Outdated({ outdated }: Pick<ActionResult, 'outdated'>) {
  return outdated && <Banner>{describeOutdated(outdated)}</Banner>;
}
