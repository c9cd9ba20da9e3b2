import type { Engine } from '../../engine/engine';
import type { TrackedRun } from '../../engine/runs/tracked-run';
import { wholeView } from '../../engine/views/whole';
import type { adoptRoutes } from '../../model/api/routes/adopt';
import { badInput } from '../../model/errors';
import { parseDuration } from '../../model/units';
import type { Handlers } from './handler';

export function adoptHandlers(engine: Engine): Handlers<typeof adoptRoutes> {
  const viewOf = (tracked: TrackedRun) => wholeView(engine.runs.wholeOf(tracked), engine.home);
  return {
    'POST /adopt': async ({ body }) => {
      const { path, cwd, jobs, since, cluster } = body;
      engine.clusters.allowLogin(cluster);
      if (path && !jobs) return viewOf(await engine.adoptions.adoptPath(path, cluster, cwd));
      if (path || !jobs)
        throw badInput("Give either a run's folder or a pattern of jobs. Example: chunkwatch adopt --jobs 'sim_*'");
      const seconds = since === undefined ? undefined : parseDuration(since);
      return viewOf(await engine.adoptions.adoptJobs(jobs, seconds, cluster));
    },
    'POST /adoptable': async ({ body }) => {
      const { cluster, isRun, runs } = await engine.adoptions.locate(body.path, body.cluster, body.cwd);
      return {
        cluster: cluster.config.name,
        isRun,
        runs: runs.map(({ kind, folder, isForeign }) => ({ source: kind.name, folder, isForeign })),
      };
    },
  };
}
