/** What the user does to a run. */
import { z } from 'zod';
import type { Verb } from '../../attempt/states';
import { againPlan } from '../again-views';
import * as requests from '../requests';
import * as views from '../views';
import { where } from '../where';
import { type Route, type RouteTable, runParams } from './route';

function actionRoute<Body extends z.ZodType>(action: Verb, body: Body) {
  return {
    summary: `Stores a ${action}, which is then carried out on the cluster`,
    params: runParams,
    body,
    bodyIsOptional: true,
    result: views.actionResult,
  } satisfies Route;
}

const actionRequest = requests.actionRequest.extend({ where });
const withDryRun = actionRequest.extend({ dryRun: requests.resumeRequest.shape.dryRun });

export const actionRoutes = {
  'POST /runs/{id}/kill': actionRoute('kill', actionRequest),
  'POST /runs/{id}/hold': actionRoute('hold', actionRequest),
  'POST /runs/{id}/resume': actionRoute('resume', requests.resumeRequest.extend({ where })),
  'POST /runs/{id}/release': actionRoute('release', actionRequest),
  'POST /runs/{id}/again': {
    summary: 'The commands by which a resume would run jobs again that were submitted by hand. It sends none',
    params: runParams,
    body: requests.againRequest.omit({ agreed: true, part: true }).extend(actionRequest.shape),
    bodyIsOptional: true,
    result: againPlan,
  },
  'POST /runs/{id}/done': {
    summary: 'Marks chunks done by hand. It needs `only` or `where`',
    params: runParams,
    body: withDryRun,
    result: views.actionResult,
  },
  'POST /runs/{id}/skip': {
    summary: 'Ends chunks, and leaves them out until a resume names them. It needs `only` or `where`',
    params: runParams,
    body: withDryRun,
    result: views.actionResult,
  },
  'POST /runs/{id}/throttle': {
    summary: 'Changes how many jobs run at once',
    params: runParams,
    body: z.strictObject({ maxRunning: z.number().int().min(1).max(1_000_000).nullable() }),
    result: views.runView,
  },
  'POST /runs/{id}/changes': {
    summary: 'What a corrected run file would change',
    params: runParams,
    body: requests.runFileSource,
    result: z.array(z.string()),
  },
  'POST /runs/{id}/save': {
    summary: 'Writes a correction that was given as text to the file that the run was started from',
    params: runParams,
    body: z.strictObject({ replace: z.boolean().optional().describe('Even if that file has been changed meanwhile') }),
    bodyIsOptional: true,
    result: z.object({ warnings: z.array(z.string()) }),
  },
  'POST /runs/{id}/warnings': {
    summary: 'What a corrected run file may not mean',
    params: runParams,
    body: requests.runFileSource,
    result: z.array(z.string()),
  },
} satisfies RouteTable;
