import { z } from 'zod';
import { adoptableView } from '../cluster-views';
import { runView } from '../views';
import type { RouteTable } from './route';

const place = z.strictObject({
  path: z.string().min(1).describe("A folder on the cluster, or a saved startR_exec on the server's machine"),
  cluster: z.string().optional(),
  cwd: z.string().optional().describe("For a relative path on the server's machine"),
});

const adoption = place.partial().extend({
  jobs: z.string().min(1).optional().describe('In place of `path`: a name with * and ?, or the id of an array'),
  since: z.string().optional().describe('How far to look back for `jobs`; 2d by default'),
});

export const adoptRoutes = {
  'POST /adopt': {
    summary: 'Makes a run of work that exists already',
    body: adoption,
    result: runView,
  },
  'POST /adoptable': {
    summary: 'The run that a folder is, or those in it',
    body: place,
    result: adoptableView,
  },
} satisfies RouteTable;
