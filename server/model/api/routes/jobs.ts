import { z } from 'zod';
import type { Action } from '../../attempt/states';
import { jobChoice, jobDetail, jobRow, jobView } from '../cluster-views';
import { actionResult } from '../views';
import type { Route, RouteTable } from './route';

function orderRoute(action: Action) {
  return {
    summary: `Gives the scheduler the order to ${action}`,
    body: z.strictObject({ jobs: z.array(jobChoice) }),
    result: actionResult,
  } satisfies Route;
}

export const jobRoutes = {
  'GET /jobs': {
    summary: "The user's jobs, as of each cluster's last poll",
    query: z.object({ cluster: z.string().optional() }),
    result: z.array(jobView),
  },
  'GET /jobs/rows': {
    summary: 'The newest 2,000 jobs of each cluster, an array as one',
    result: z.array(jobRow),
  },
  'GET /jobs/detail': {
    summary: "A job's reason and logs",
    query: jobChoice,
    result: jobDetail,
  },
  'POST /jobs/kill': orderRoute('kill'),
  'POST /jobs/hold': orderRoute('hold'),
  'POST /jobs/resume': orderRoute('resume'),
} satisfies RouteTable;
