/** What the report's command, button and file have in common. */
import type { ReportView } from '../api/report-views';
import { firstFew } from '../text';
import { formatSize } from '../units';

/** How every report begins, and so how an earlier one is told from a file that must not be replaced. */
export const reportOpening = '<!doctype html><!-- chunkwatch report -->';

export function describeMasked(masked: readonly string[]): string {
  const what = masked.length > 0 ? `Masked: ${firstFew(masked, 12).join(', ')}.` : 'Nothing in it looked secret.';
  return `${what} Masking goes by names and patterns, so the report should be looked over before it is sent.`;
}

export const describeSaved = (file: string, { bytes, isGoing }: Pick<ReportView, 'bytes' | 'isGoing'>) =>
  `Saved ${file} (${formatSize(bytes)}).${isGoing ? ' The run is still going.' : ''}`;
