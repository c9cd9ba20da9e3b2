import { z } from 'zod';
import type { Verb } from '../../attempt/states';
import { againPlan } from '../again-views';
import { jobChoice, jobDetail, jobRow, jobView } from '../cluster-views';
import { jobsMeant } from '../job-page';
import { againRequest } from '../requests';
import { actionResult } from '../views';
import { jobPageRoutes } from './job-page';
import type { Route, RouteTable } from './route';

function orderRoute(action: Verb) {
  return {
    summary: `Gives the scheduler the order to ${action}`,
    body: z.strictObject({ jobs: jobsMeant }),
    result: actionResult,
  } satisfies Route;
}

export const jobRoutes = {
  ...jobPageRoutes,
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
  'POST /jobs/release': orderRoute('release'),
  'POST /jobs/resume': { ...orderRoute('resume'), body: againRequest.extend({ jobs: jobsMeant }) },
  'POST /jobs/again': {
    summary: 'The commands by which a resume would run these jobs again. It sends none',
    body: againRequest.omit({ agreed: true, part: true }).extend({ jobs: jobsMeant }),
    result: againPlan,
  },
} satisfies RouteTable;
