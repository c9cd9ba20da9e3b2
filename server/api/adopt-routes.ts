import type { OpenAPIHono } from '@hono/zod-openapi';
import { z } from 'zod';
import { adoptByPattern } from '../engine/adopted/adopt';
import { adoptPath, locate } from '../engine/adopted/adopt-folder';
import type { Engine } from '../engine/engine';
import { runView } from '../engine/views/run';
import { adoptableView } from '../model/api/cluster-views';
import { badInput } from '../model/errors';
import { parseDuration } from '../model/units';
import * as views from '../model/api/views';
import { body, post } from './describe';

const place = z.strictObject({
  path: z.string().min(1).describe("A folder on the cluster, or a saved startR_exec on the server's machine"),
  cluster: z.string().optional(),
  cwd: z.string().optional().describe("For a relative path on the server's machine"),
});

const adoption = place.partial().extend({
  jobs: z.string().min(1).optional().describe('In place of `path`: a name with * and ?, or the id of an array'),
  since: z.string().optional().describe('How far to look back for `jobs`; 2d by default'),
});

export function addAdoptRoutes(app: OpenAPIHono, engine: Engine): void {
  app.openapi(
    post('/api/adopt', 'Makes a run of work that exists already', views.runView, { body: body(adoption) }),
    async (c) => {
      const { path, cwd, jobs, since, cluster } = c.req.valid('json');
      if (path && !jobs) return c.json(runView(await adoptPath(engine, path, cluster, cwd), engine.home), 200);
      if (path || !jobs)
        throw badInput("Give either a run's folder or a pattern of jobs. Example: chunkwatch adopt --jobs 'sim_*'");
      return c.json(
        runView(
          await adoptByPattern(engine, jobs, since === undefined ? undefined : parseDuration(since), cluster),
          engine.home,
        ),
        200,
      );
    },
  );

  app.openapi(
    post('/api/adoptable', 'The run that a folder is, or those in it', adoptableView, { body: body(place) }),
    async (c) => {
      const { path, cluster: name, cwd } = c.req.valid('json');
      const { cluster, isRun, runs } = await locate(engine, path, name, cwd);
      return c.json(
        {
          cluster: cluster.config.name,
          isRun,
          runs: runs.map(({ source, folder, isForeign }) => ({ source, folder, isForeign })),
        },
        200,
      );
    },
  );
}
