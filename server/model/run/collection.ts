/** Collecting: fetching every output of a run, and merging each into one result. */
import { z } from 'zod';
import { number, text } from '../api/views';

export const collectRequest = z.strictObject({
  out: z.string().regex(/^\//, 'must be an absolute path').optional().describe('A folder on the machine of the server'),
  wait: z.boolean().optional().describe('True by default: merge once the run is no longer running'),
  partial: z.boolean().optional().describe('Fill the places of missing chunks with the missing value'),
  remove: z.boolean().optional().describe('Then delete the chunks on both sides'),
});

const gap = z.object({ chunks: z.string().describe('As ranges: 1-4,7'), output: text, why: z.string() });

const result = z.object({
  name: z.string(),
  path: z.string(),
  bytes: number.describe('Null for a folder'),
  shape: z.array(z.number()).nullable(),
  note: text,
});

export const collectionView = z.object({
  state: z.enum(['idle', 'waiting', 'fetching', 'merging', 'merged', 'failed']),
  progress: number.describe('Of this state, from 0 to 1'),
  message: text,
  outputs: z.array(z.string()),
  results: z.array(result),
  gaps: z.array(gap),
  removed: z.boolean().describe("The chunks' own files have been deleted"),
});

export const previewView = z.union([
  z.object({
    kind: z.literal('heat'),
    width: z.number(),
    height: z.number(),
    values: z.string().describe('Base64 of little-endian float32, row by row; NaN where there is none'),
    caption: z.string(),
  }),
  z.object({ kind: z.literal('table'), rows: z.array(z.array(z.string())).describe('The header first') }),
  z.object({ kind: z.literal('none'), why: z.string() }),
]);

export type CollectRequest = z.infer<typeof collectRequest>;
export type Gap = z.infer<typeof gap>;
export type Result = z.infer<typeof result>;
export type CollectionView = z.infer<typeof collectionView>;
export type PreviewView = z.infer<typeof previewView>;

/** What is stored with a run. */
export interface Collection extends Pick<CollectionView, 'results' | 'gaps' | 'removed' | 'message'> {
  /** A stored intent. */
  request: CollectRequest | null;
  /** When every chunk, as it now is, went into the results. */
  mergedAt: number | null;
  /** Its whole folder on the cluster has been deleted. */
  cleaned?: boolean;
}
