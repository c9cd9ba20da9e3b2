import { z } from 'zod';
import { wholeNumber } from '../common-views';
import { jobChoice } from '../cluster-views';
import { jobFilter, jobPage, jobSelection, listRow, memberPage, selectionView } from '../job-page';
import { logMatches, logSearch } from '../log-search';
import { logView } from '../views';
import type { RouteTable } from './route';

const paged = jobFilter.extend({ offset: wholeNumber.default(0), limit: wholeNumber.min(1).max(200).default(50) });

export const jobPageRoutes = {
  'GET /jobs/page': {
    summary: 'A page of jobs, live ones and then the newest first. An array, a family or a run is one row',
    query: paged,
    result: jobPage,
  },
  'GET /jobs/members': {
    summary: "A page of one row's jobs, the most urgent first",
    query: paged.extend({ row: z.string().describe('Its key'), failure: jobSelection.shape.failure }),
    result: memberPage,
  },
  'GET /jobs/one': {
    summary: 'The job that a key names',
    query: z.object({ key: z.string() }),
    result: listRow,
  },
  'GET /jobs/log': {
    summary: "Up to 1 MB of a job's output and errors from the byte `from`, or else the 64 kB before `to` or the end",
    query: jobChoice.extend({ from: wholeNumber.optional(), to: wholeNumber.optional() }),
    result: logView,
  },
  'GET /jobs/log/matches': {
    summary: "Where a text is found in a job's output and errors, before and after a part of them",
    query: jobChoice.extend(logSearch.shape),
    result: logMatches,
  },
  'POST /jobs/count': {
    summary: 'The jobs that a selection would reach',
    body: jobSelection,
    result: selectionView,
  },
} satisfies RouteTable;
