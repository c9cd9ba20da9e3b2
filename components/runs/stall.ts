/** Runs that cannot go on by themselves. Only the command that its notice names says what would mend one. */
import type { RunView } from '@/server/model/api/views';

const updateHint = / To write it anew .* --update$/;

/** Chunks wait, and nothing will submit them. */
export const isStalled = ({ state, counts }: RunView) => state === 'held' && counts.waiting > 0;

/** Its folder, or the scripts in it, must be written anew before anything is resumed. */
export const needsFolder = ({ can, notice }: RunView) => can.includes('correct') && updateHint.test(notice ?? '');

/** Its own tool left jobs unsubmitted, and a resume can submit them. */
export const needsSubmitting = (run: RunView) =>
  isStalled(run) && run.can.includes('resume') && (run.notice ?? '').includes('resume --unfinished');

/** For where a button stands in for the command. */
export const withoutUpdateHint = (notice: string) => notice.replace(updateHint, '');
