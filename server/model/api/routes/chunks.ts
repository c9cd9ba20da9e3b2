import { z } from 'zod';
import { wholeNumber } from '../common-views';
import { chunkList, neighboursView } from '../chunk-list';
import { logMatches, logSearch } from '../log-search';
import * as views from '../views';
import { whereInQuery } from '../where';
import { type RouteTable, runParams } from './route';

const chunkParams = runParams.extend({ index: wholeNumber });
const attempt = wholeNumber.optional().describe('The latest by default');

const pageQuery = chunkList.extend({ offset: wholeNumber.default(0), limit: wholeNumber.max(1000).default(200) });

export const chunkRoutes = {
  'GET /runs/{id}/chunks': {
    summary: 'A page of chunks',
    params: runParams,
    query: pageQuery,
    result: views.chunkPage,
  },
  'GET /runs/{id}/chunk': {
    summary: 'The one chunk that has these values',
    params: runParams,
    query: z.object({ where: whereInQuery }),
    result: views.chunkDetail,
  },
  'GET /runs/{id}/chunks/{index}': {
    summary: 'One chunk',
    params: chunkParams,
    result: views.chunkDetail,
  },
  'GET /runs/{id}/chunks/{index}/neighbours': {
    summary: 'The chunks before and after one, in a filtered and sorted list. After 0 comes the first',
    params: chunkParams,
    query: chunkList,
    result: neighboursView,
  },
  'GET /runs/{id}/chunks/{index}/log': {
    summary: 'Up to 1 MB of a log from the byte `from`, or else the 64 kB before `to` or the end',
    params: chunkParams,
    query: z.object({ attempt, from: wholeNumber.optional(), to: wholeNumber.optional() }),
    result: views.logView,
  },
  'GET /runs/{id}/chunks/{index}/log/matches': {
    summary: 'Where a text is found in a log, before and after a part of it',
    params: chunkParams,
    query: logSearch.extend({ attempt }),
    result: logMatches,
  },
  'GET /runs/{id}/chunks/{index}/script': {
    summary: "The job script, the command, and what the scheduler wrote to the job's output",
    params: chunkParams,
    query: z.object({ attempt }),
    result: views.scriptView,
  },
} satisfies RouteTable;
