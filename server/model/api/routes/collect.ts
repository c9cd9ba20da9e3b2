/** Collecting a run's outputs, and tidying up after it. */
import { z } from 'zod';
import { collectionView, collectRequest, keptView, lossView, previewView } from '../../run/collection';
import { sliceQuery } from '../../run/slices';
import { runView } from '../views';
import { nothing, type RouteTable, runParams } from './route';

const outputParams = runParams.extend({ name: z.string() });

export const collectRoutes = {
  'POST /runs/{id}/collect': {
    summary: 'Stores the wish to fetch and merge its outputs',
    params: runParams,
    body: collectRequest,
    bodyIsOptional: true,
    result: collectionView,
  },
  'POST /runs/{id}/collect/cancel': {
    summary: 'Takes back that wish. What has been fetched stays',
    params: runParams,
    result: z.object({ cancelled: z.boolean().describe('False if nothing was being collected') }),
  },
  'GET /runs/{id}/collection': {
    summary: 'How far collecting has got, and its results and gaps',
    params: runParams,
    query: z.object({
      settle: z.literal('true').optional().describe('Answer when the collection has ended, or after a moment'),
    }),
    result: collectionView,
  },
  'GET /runs/{id}/outputs/{name}/preview': {
    summary: 'A slice of an array, or the first rows of a table',
    params: outputParams,
    query: sliceQuery,
    result: previewView,
  },
  'GET /runs/{id}/outputs/{name}/kept': {
    summary: 'The files of an output with `keep`, as the cluster has them now',
    params: outputParams,
    query: z.object({
      offset: z.coerce.number().int().min(0).default(0),
      limit: z.coerce.number().int().min(1).max(1000).default(100),
    }),
    result: keptView,
  },
  'GET /runs/{id}/obstacles': {
    summary: 'What keeps the run from being removed just now',
    params: runParams,
    query: z.object({ files: z.enum(['true', 'false']).optional().describe('With its files') }),
    result: z.object({
      isActive: z.boolean().describe('It must be killed first'),
      isMerging: z.boolean(),
      follower: z.object({ id: z.string(), name: z.string() }).nullable().describe('A run that waits for it'),
    }),
  },
  'GET /runs/{id}/losses': {
    summary: 'What removing the run with its files would leave no copy of',
    params: runParams,
    result: z.array(lossView),
  },
  'POST /runs/{id}/outputs/{name}/link': {
    summary: 'A link to a merged file, or to a folder as a tar archive, which works once and for a minute',
    params: outputParams,
    result: z.object({ url: z.string() }),
  },
  'POST /runs/{id}/remove': {
    summary: 'Forgets a run',
    params: runParams,
    body: z.strictObject({
      files: z.boolean().optional().describe('Also delete its folder and its fetched chunks; merged results stay'),
      discard: z
        .boolean()
        .optional()
        .describe('With `files`: even if that takes the last copy of a result or a `keep` file'),
    }),
    bodyIsOptional: true,
    result: z.object({ id: z.string() }),
  },
  'GET /cleanable': {
    summary: 'The collected runs whose folders could go',
    query: z.object({ olderThan: z.string().default('7d') }),
    result: z.array(runView),
  },
  'POST /runs/{id}/clean': {
    summary: "Deletes a collected run's folder and chunks",
    params: runParams,
    result: nothing,
  },
} satisfies RouteTable;
