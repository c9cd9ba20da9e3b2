/** The actions on an adopted run that are stored, and whose effect has yet to show. All of it is pure. */
import { hasEnded } from '../../model/attempt/attempt';
import type { Action, ChunkState } from '../../model/attempt/states';
import { isGone } from '../../model/cluster/job';
import { numbersIn, toRanges } from '../../model/ranges';
import type { AdoptedIntent } from '../../model/run/run';

function keeping(intents: readonly AdoptedIntent[], keeps: (chunk: number, intent: AdoptedIntent) => boolean) {
  return intents
    .map((intent) => ({
      ...intent,
      chunks: toRanges([...numbersIn(intent.chunks)].filter((one) => keeps(one, intent))),
    }))
    .filter(({ chunks }) => chunks.length > 0);
}

/** It replaces what was wanted of those chunks before. */
export function withIntent(
  intents: readonly AdoptedIntent[],
  action: Action,
  chunks: readonly number[],
  sentAt: number | null,
): AdoptedIntent[] {
  const chosen = new Set(chunks);
  const others = keeping(intents, (chunk) => !chosen.has(chunk));
  return chunks.length > 0 ? [...others, { action, chunks: toRanges(chunks), sentAt, listings: 0 }] : others;
}

export const byChunk = (intents: readonly AdoptedIntent[]) =>
  new Map(intents.flatMap(({ action, chunks }) => [...numbersIn(chunks)].map((chunk) => [chunk, action] as const)));

/** How a chunk stands after a look. `hasNewEnding`: it has been tried again since, and has ended again. */
type Standing = (chunk: number) => { state: ChunkState; hasNewEnding: boolean } | undefined;

function hasShown(action: Action, { state, hasNewEnding }: NonNullable<ReturnType<Standing>>): boolean {
  if (action === 'kill') return hasEnded(state);
  if (action === 'hold') return state !== 'waiting' && state !== 'queued';
  return hasNewEnding || ['waiting', 'queued', 'running', 'done'].includes(state);
}

/** Those that are left after a look with a new listing. One that never shows is given up, as a job is. */
export function afterListing(intents: readonly AdoptedIntent[], listedAt: number, standing: Standing): AdoptedIntent[] {
  const isCovered = ({ sentAt }: AdoptedIntent) => sentAt !== null && sentAt < listedAt;
  const counted = intents
    .map((intent) => (isCovered(intent) ? { ...intent, listings: intent.listings + 1 } : intent))
    .filter(({ listings }) => !isGone(listings));
  return keeping(counted, (chunk, intent) => {
    const seen = standing(chunk);
    return !(isCovered(intent) && seen && hasShown(intent.action, seen));
  });
}
