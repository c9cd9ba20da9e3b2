import { reportView } from '../report-views';
import { type RouteTable, runParams } from './route';

export const reportRoutes = {
  'GET /runs/{id}/report': {
    summary: 'One HTML file about the run, which needs no server and no network',
    params: runParams,
    result: reportView,
  },
} satisfies RouteTable;
