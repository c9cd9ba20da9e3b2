/** What the API takes in to start a run, or to act on one. */
import { z } from 'zod';
import { causes, resumeParts } from '../attempt/states';
import { againChoice } from './again-views';

export const actionRequest = z.strictObject({
  only: z.string().optional().describe('Chunks, as in 1-4,7; all by default'),
});

const absolute = z.string().regex(/^(?:\/|~(?:\/|$))/, 'must be an absolute path');

export const runFileSource = z.strictObject({
  file: absolute.optional().describe('A run file on the machine of the server'),
  text: z.string().optional().describe('In place of `file`'),
  folder: absolute.optional().describe('With `text`: where its uploads and table lie'),
});

/** What may go with a batch script or a list of commands. Each is a key of the run file that is made for it. */
export const ownWorkOptions = z.strictObject({
  args: z.array(z.string()).optional().describe("The script's arguments"),
  array: z.string().optional().describe("In place of the script's own, as in 1-100%10"),
  name: z.string().optional(),
  directory: z.string().optional().describe('Where it runs, on the cluster'),
  memory: z.string().optional().describe('As in 4G'),
  time: z.string().optional().describe('As in 1h'),
  cores: z.number().int().optional(),
  queue: z.string().optional(),
  maxRunning: z.number().int().optional(),
  groupBy: z.number().int().optional(),
});

/** What may go with a resume of jobs that were submitted by hand. */
export const againRequest = againChoice.extend({
  memory: z.string().optional().describe('As in 8G'),
  time: z.string().optional().describe('As in 2h'),
  part: z.enum(resumeParts).optional().describe('Only release, or only run again what failed or was killed'),
});

export const resumeRequest = actionRequest.extend({
  ...againRequest.shape,
  raise: z.boolean().optional().describe('Double the memory or time of the chunks that ran out of it'),
  cause: z.enum(causes).optional().describe('Only the chunks that failed of this'),
  unfinished: z.boolean().optional().describe('Also kill and restart live chunks'),
  redo: z.boolean().optional().describe('Also run done chunks again'),
  dryRun: z.boolean().optional().describe('Only say what it would do'),
  update: runFileSource
    .optional()
    .describe('First take a corrected run file; with neither `file` nor `text`, the same file again'),
  revert: z
    .boolean()
    .optional()
    .describe('With `update`: take the file even if it lacks a correction that was given as text'),
});

export type AgainRequest = z.infer<typeof againRequest>;
export type ResumeRequest = z.infer<typeof resumeRequest>;
export type RunFileSource = z.infer<typeof runFileSource>;
export type OwnWorkOptions = z.infer<typeof ownWorkOptions>;
