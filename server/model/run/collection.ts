/** Collecting: fetching every output of a run, and merging each into one result. */
import { z } from 'zod';
import { number, text } from '../api/common-views';
import { chunkStates } from '../attempt/states';
import type { Range } from '../ranges';
import { sliceFacts } from './slices';

export const collectRequest = z.strictObject({
  out: z.string().regex(/^\//, 'must be an absolute path').optional().describe('A folder on the machine of the server'),
  wait: z.boolean().optional().describe('True by default: merge once the run is no longer running'),
  partial: z.boolean().optional().describe('Fill the places of missing chunks with the missing value'),
  remove: z.boolean().optional().describe('Then delete the chunks on both sides'),
  replace: z.boolean().optional().describe("Overwrite what is there: another run's result, or one that holds more"),
});

const gap = z.object({
  chunks: z.string().describe('As ranges: 1-4,7'),
  output: text,
  why: z.string(),
  remedy: z
    .enum(['rerun', 'change', 'wait', 'collect'])
    .nullable()
    .describe('What can help: another try, a change to the program or the run file, waiting, or collecting again'),
  step: z.string().optional().describe('In a run of steps'),
});

const result = z.object({
  name: z.string(),
  path: z.string(),
  bytes: number.describe('Null for a folder'),
  shape: z.array(z.number()).nullable(),
  note: text.describe('What was done to the chunks, and the warnings; a line each'),
  output: text.describe('The output that it is made of; null for one that sums up the run'),
  warnings: z.array(z.string()).describe('What may make it other than you expect'),
  lacks: text.describe('The chunks that it does not hold, as ranges'),
  state: z
    .enum(['there', 'outdated', 'gone', 'changed'])
    .describe('`outdated`: the run has changed since. `gone` and `changed`: its file has'),
  step: z.string().optional().describe('In a run of steps'),
});

const clusterResult = z.object({
  name: z.string(),
  path: z.string(),
  run: z.string().describe('The id of the merge, which is a run of one chunk'),
  state: z.enum(chunkStates).describe('Of that chunk. Unless it is `done`, a file at the path is not current'),
  note: text.describe('Why it waits or has failed, or what may make the result other than you expect'),
  step: z.string().optional().describe('In a run of steps'),
});

export const collectionView = z.object({
  state: z.enum(['idle', 'waiting', 'fetching', 'merging', 'merged', 'failed']),
  progress: number.describe('Of this state, from 0 to 1'),
  message: text,
  outputs: z.array(z.string()),
  results: z.array(result),
  gaps: z.array(gap),
  removed: z.boolean().describe("The chunks' own files have been deleted"),
  failure: text.describe('Why the last collect did not write every result, also while another waits'),
  kept: z
    .array(z.object({ name: z.string(), path: z.string(), step: z.string().optional() }))
    .describe('The outputs that stay on the cluster'),
  mergedTo: z.array(clusterResult).describe('The outputs that a job merges on the cluster'),
});

export const keptView = z.object({
  total: z.number().describe('The chunks that are done'),
  files: z.array(
    z.object({
      chunk: z.number(),
      path: z.string(),
      bytes: number.describe('Null if it is not there'),
      isChanged: z.literal(true).optional().describe('Of a merge: it is no longer the file that the merge wrote'),
    }),
  ),
});

export const lossView = z.object({
  text: z.string(),
  needsDiscard: z.boolean().describe('The deletion is refused without `discard`'),
});

export const previewView = z.union([
  z.object({
    kind: z.literal('heat'),
    width: z.number(),
    height: z.number(),
    values: z.string().describe('Base64 of little-endian float32, row by row; NaN where there is none'),
    caption: z.string(),
    ...sliceFacts,
  }),
  z.object({ kind: z.literal('table'), rows: z.array(z.array(z.string())).describe('The header first') }),
  z.object({ kind: z.literal('none'), why: z.string() }),
]);

export type CollectRequest = z.infer<typeof collectRequest>;
export type Gap = z.infer<typeof gap>;
export type ResultView = z.infer<typeof result>;
export type Presence = Exclude<ResultView['state'], 'outdated'>;
export type KeptView = z.infer<typeof keptView>;
export type Loss = z.infer<typeof lossView>;
export type CollectionView = z.infer<typeof collectionView>;
export type PreviewView = z.infer<typeof previewView>;
export type HeatView = Extract<PreviewView, { kind: 'heat' }>;

/** What is deleted of a run's folder. */
export type Removed = 'outputs' | 'everything';

/** As it is stored. Before schema 4 it had only the first five. */
export type Result = Pick<ResultView, 'name' | 'path' | 'bytes' | 'shape' | 'note'> &
  Partial<Pick<ResultView, 'output' | 'warnings' | 'lacks'>> & { isOutdated?: boolean };

/** What is stored with a run. */
export interface Collection extends Pick<CollectionView, 'removed' | 'message'> {
  /** The latest of each name. */
  results: Result[];
  /** As the last merge found them. Before schema 4 they had no remedy. */
  gaps: (Omit<Gap, 'remedy'> & Partial<Gap>)[];
  /** A stored intent. */
  request: CollectRequest | null;
  /** One that waits for the run's end, and has let `request` go first. */
  next?: CollectRequest;
  /** The done chunks whose files were deleted after a merge, once some other has been run again. */
  deletedChunks?: Range[];
  /** When every chunk, as it now is, went into the results. */
  mergedAt: number | null;
  /** Its whole folder on the cluster has been deleted. */
  cleaned?: boolean;
}
