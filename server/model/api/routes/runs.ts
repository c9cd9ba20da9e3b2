/** Starting runs, and reading them. */
import { z } from 'zod';
import { text } from '../common-views';
import { profileView } from '../profile-views';
import * as requests from '../requests';
import { everyQuery, timingView } from '../chart-views';
import { planView } from '../plan-views';
import * as views from '../views';
import { where, whereInQuery } from '../where';
import { type RouteTable, runParams } from './route';

const launchRequest = requests.runFileSource.extend({
  script: z
    .string()
    .optional()
    .describe("In place of `file`: a batch script, as CLUSTER:PATH or on the server's machine"),
  lines: z.string().optional().describe('In place of `file`: a list of commands, named in the same way'),
  ...requests.ownWorkOptions.shape,
  cluster: z.string().optional(),
  after: z.string().optional().describe('A run or a step that must be done first'),
  only: z.string().optional().describe('A trial, as in 1-3: the other chunks start held'),
  where,
});

const key = z.string().min(1).max(100).optional().describe('Requests with the same key start one run, and all get it');

export const runRoutes = {
  'GET /runs': {
    summary: 'All runs, newest first',
    result: z.array(views.runView),
  },
  'POST /runs': {
    summary: 'Starts a run',
    body: launchRequest.extend({ key }),
    result: views.runView,
  },
  'POST /plan': {
    summary: 'Checks a run file, and says what starting it would do',
    body: launchRequest,
    result: planView,
  },
  'POST /demo': {
    summary: 'Starts the example on this machine',
    body: z.object({ key }),
    bodyIsOptional: true,
    result: views.runView,
  },
  'GET /runs/{id}': {
    summary: 'One run, with every chunk if asked',
    params: runParams,
    query: z.object({ chunks: z.enum(['true', 'false']).optional(), where: whereInQuery.optional() }),
    result: views.runView,
  },
  'GET /runs/{id}/grid': {
    summary: "Every chunk's state",
    params: runParams,
    result: views.gridView,
  },
  'GET /runs/{id}/failures': {
    summary: 'Failed chunks, by cause and error line',
    params: runParams,
    result: z.array(views.failureGroup),
  },
  'GET /runs/{id}/profile': {
    summary: 'Time per phase',
    params: runParams,
    query: everyQuery,
    result: profileView,
  },
  'GET /runs/{id}/timing': {
    summary: 'Phases per chunk',
    params: runParams,
    query: everyQuery,
    result: timingView,
  },
  'GET /runs/{id}/file': {
    summary: "Its run file, as last given. A word stands for its webhook's address, and may be sent back",
    params: runParams,
    result: z.object({
      file: text,
      folder: z.string(),
      text: z.string(),
      isUnsaved: z.boolean().describe('`file` lacks a correction that was given as text'),
      hasFileChanged: z.boolean().describe('Since the run last read or wrote it'),
    }),
  },
  'GET /runs/{id}/events': {
    summary: 'The last 1,000 events, newest first',
    params: runParams,
    result: z.array(views.eventView),
  },
} satisfies RouteTable;
