/** The report: what its route gives, and what its file holds. */
import { z } from 'zod';
import type { RunView } from './views';

export const reportView = z.object({
  name: z.string().describe('A name for its file'),
  html: z.string(),
  bytes: z.number(),
  madeAt: z.string(),
  isGoing: z.boolean().describe('The run was still going'),
  masked: z.array(z.string()).describe('What looked secret and was masked, by name'),
  cuts: z.array(z.string()).describe('What was thinned or left out to keep it small'),
});

export type ReportView = z.infer<typeof reportView>;

export type ReportPart = 'grid' | 'timing' | 'curves' | 'pictures' | 'files';

/** Where the report has less than the pages do. */
export interface Cut {
  /** The id of the run or step. */
  run: string;
  part: ReportPart;
  text: string;
  /** Nothing of that part is there. */
  isTotal?: true;
}

export interface ReportPictures {
  run: string;
  output: string;
  /** Those whose picture is in the report. */
  chunks: number[];
  /** None is left out, and the run is small enough to lay out whole. */
  isSheet: boolean;
}

export interface ReportContents extends Pick<ReportView, 'madeAt' | 'masked'> {
  version: string;
  run: RunView;
  /** What the server's routes answered, by the path that was asked for. */
  answers: Record<string, unknown>;
  /** By the id of a step, the figures that its grid can be coloured by. */
  figures: Record<string, string[]>;
  /** By the id of a step, the names of its curves that are here. */
  curves: Record<string, string[]>;
  pictures: ReportPictures[];
  /** The run file, and any batch scripts. */
  files: { title: string; text: string }[];
  cuts: Cut[];
}
