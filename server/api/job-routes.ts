import type { OpenAPIHono } from '@hono/zod-openapi';
import { z } from 'zod';
import type { Engine } from '../engine/engine';
import { chosenJobs, jobDetail, jobRows, jobViews } from '../engine/views/jobs';
import * as views from '../model/api/cluster-views';
import { groupBy } from '../model/lists';
import { actions } from '../model/attempt/states';
import { type ActionResult, actionResult } from '../model/api/views';
import { body, get, post } from './describe';

export function addJobRoutes(app: OpenAPIHono, engine: Engine): void {
  const query = z.object({ cluster: z.string().optional() });
  app.openapi(
    get('/api/jobs', "The user's jobs, as of each cluster's last poll", z.array(views.jobView), { query }),
    async (c) => c.json((await engine.chosenClusters(c.req.valid('query').cluster)).flatMap(jobViews), 200),
  );

  app.openapi(
    get('/api/jobs/rows', 'The newest 2,000 jobs of each cluster, an array as one', z.array(views.jobRow), {}),
    (c) => c.json(engine.allClusters().flatMap(jobRows), 200),
  );

  app.openapi(
    get('/api/jobs/detail', "A job's reason and logs", views.jobDetail, { query: views.jobChoice }),
    async (c) => {
      const choice = c.req.valid('query');
      return c.json(await jobDetail(engine.cluster(choice.cluster), choice), 200);
    },
  );

  const choices = body(z.strictObject({ jobs: z.array(views.jobChoice) }));
  for (const action of actions) {
    app.openapi(
      post(`/api/jobs/${action}`, `Gives the scheduler the order to ${action}`, actionResult, { body: choices }),
      async (c) => {
        let total: ActionResult = { reached: 0, skipped: 0 };
        for (const [name, chosen] of groupBy(c.req.valid('json').jobs, ({ cluster }) => cluster)) {
          const cluster = engine.cluster(name);
          const jobs = chosen.flatMap((choice) => chosenJobs(cluster, choice));
          const result = await cluster.board.act(action, jobs, { memoryBytes: null, timeSeconds: null });
          const byHand = [total.byHand, result.byHand].filter(Boolean).join('\n') || undefined;
          total = {
            ...total,
            ...result,
            byHand,
            reached: total.reached + result.reached,
            skipped: total.skipped + result.skipped,
          };
        }
        return c.json(total, 200);
      },
    );
  }
}
