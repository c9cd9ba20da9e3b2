import type { Engine } from '../../engine/engine';
import { withCommands } from '../../engine/jobs/job-actions';
import { wishOf } from '../../engine/runs/actions';
import { jobsMeant } from '../../engine/views/job-filter';
import { jobDetail, jobRows, jobViews } from '../../engine/views/jobs';
import type { AgainPlan } from '../../model/api/again-views';
import type { JobsMeant } from '../../model/api/job-page';
import type { jobRoutes } from '../../model/api/routes/jobs';
import type { AgainRequest } from '../../model/api/requests';
import type { ActionResult } from '../../model/api/views';
import type { Action } from '../../model/attempt/states';
import type { Handlers } from './handler';
import { jobPageHandlers } from './job-page';

type JobsRequest = AgainRequest & { jobs: JobsMeant };

const joined = (...notes: (string | undefined)[]) => notes.filter(Boolean).join(' ') || undefined;

async function actOnJobs(engine: Engine, action: Action, request: JobsRequest): Promise<ActionResult> {
  const wish = wishOf(request);
  const total: ActionResult = { reached: 0, skipped: 0 };
  for (const { cluster, jobs } of await jobsMeant(engine.clusters, request.jobs)) {
    engine.clusters.allowLogin(cluster.config.name);
    const { reached, note, again, isUnsure } = await cluster.board.act(action, jobs, wish);
    total.reached += reached.length;
    total.skipped += jobs.length - reached.length;
    total.note = joined(total.note, note);
    total.isUnsure ??= isUnsure;
    if (again) total.again = [...(total.again ?? []), ...again];
  }
  return withCommands(total);
}

async function planAgain(engine: Engine, request: JobsRequest): Promise<AgainPlan> {
  const wish = wishOf(request);
  let total: AgainPlan = { steps: [] };
  for (const { cluster, jobs } of await jobsMeant(engine.clusters, request.jobs)) {
    engine.clusters.allowLogin(cluster.config.name);
    const { steps, note } = await cluster.board.planAgain(jobs, wish);
    total = { steps: [...total.steps, ...steps], note: joined(total.note, note) };
  }
  return total;
}

export function jobHandlers(engine: Engine): Handlers<typeof jobRoutes> {
  return {
    ...jobPageHandlers(engine),
    'GET /jobs': async ({ query }) =>
      (await Promise.all((await engine.clusters.chosen(query.cluster)).map(jobViews))).flat(),
    'GET /jobs/rows': () => engine.clusters.all().flatMap(jobRows),
    'GET /jobs/detail': ({ query }) => jobDetail(engine.clusters.find(query.cluster), query),
    'POST /jobs/kill': ({ body }) => actOnJobs(engine, 'kill', body),
    'POST /jobs/hold': ({ body }) => actOnJobs(engine, 'hold', body),
    'POST /jobs/resume': ({ body }) => actOnJobs(engine, 'resume', body),
    'POST /jobs/release': ({ body }) => actOnJobs(engine, 'resume', { ...body, part: 'release' }),
    'POST /jobs/again': ({ body }) => planAgain(engine, body),
  };
}
