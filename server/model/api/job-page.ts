/** What the Jobs page asks for and gets. It is never all the jobs, of which there may be tens of thousands. */
import { z } from 'zod';
import { jobChoice, jobRow, jobView } from './cluster-views';
import { number, state, text } from './common-views';

export const jobFilter = z.object({
  cluster: z.string().optional(),
  state: state.optional(),
  search: z.string().max(200).optional().describe('Words, each of which is in the id, name, queue, node or error line'),
});

export const jobSelection = z.strictObject({
  ...jobFilter.shape,
  keys: z.array(z.string()).max(10_000).or(z.literal('all')).describe('Of rows or of their jobs'),
  failure: z.string().optional().describe('The key of a group of failures'),
});

export const jobsMeant = z.union(
  [z.array(jobChoice), jobSelection],
  'Give a list such as [{"cluster": "north", "id": "88213", "name": "sim"}], or a selection such as {"state": "held", "keys": "all"}',
);

/** What the buttons for some jobs need to know. */
const jobTally = jobRow.pick({ counts: true, forbidden: true });

export const selectionView = jobTally.extend({ names: z.array(z.string()).describe('Of its first few rows') });

const jobFailure = jobTally.extend({ key: z.string(), job: jobView.describe('The first of them') });

export const listRow = jobTally.extend({
  key: z.string(),
  kind: z
    .enum(['job', 'array', 'family', 'run', 'relay'])
    .describe("A task of an array is a job. A relay's row has its own jobs for one run"),
  title: z.string().describe("Its name, or a family's pattern"),
  id: text.describe('Of a job or an array'),
  total: z.number().describe('Its jobs. All other figures are of those that match'),
  job: jobView.describe('The most urgent of them'),
  waitsFor: text.describe('The reason of the first that has not started'),
  queue: text.describe('If all have the same'),
  submittedAt: text.describe('Of the first, whether it matches or not'),
  ranSeconds: number.describe('The longest of those that have ended'),
  memoryBytes: number.describe('The most that any asked for'),
  peakBytes: number,
  failures: z.array(jobFailure).describe('The largest groups of jobs that failed alike'),
  otherFailures: z.number().describe('Failed jobs that are in none of those'),
});

export const jobPage = z.object({
  counts: jobRow.shape.counts.describe('Of the jobs that match, in whichever state'),
  total: z.number().describe('The rows on all pages'),
  offset: z.number().describe('That of the last page, if the one asked for is past the end'),
  rows: z.array(listRow),
});

export const memberPage = jobPage.omit({ counts: true });

export type JobFilter = z.infer<typeof jobFilter>;
export type JobSelection = z.infer<typeof jobSelection>;
export type JobsMeant = z.infer<typeof jobsMeant>;
export type JobTally = z.infer<typeof jobTally>;
export type SelectionView = z.infer<typeof selectionView>;
export type JobFailure = z.infer<typeof jobFailure>;
export type ListRow = z.infer<typeof listRow>;
export type JobPage = z.infer<typeof jobPage>;
export type MemberPage = z.infer<typeof memberPage>;
