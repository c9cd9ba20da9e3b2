import { costView } from '../cost-views';
import { type RouteTable, runParams } from './route';

export const costRoutes = {
  'GET /runs/{id}/cost': {
    summary: 'The core, CPU and GPU time that it has used, and the request that would have done',
    params: runParams,
    result: costView,
  },
} satisfies RouteTable;
