import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { stringify } from 'yaml';
import { Cluster } from '../../server/engine/clusters/cluster';
import { reach } from '../../server/engine/clusters/remote';
import { jobDetail } from '../../server/engine/views/jobs';
import { readConfig } from '../../server/formats/config-file';
import { schedulerNames } from '../../server/schedulers';
import { Store } from '../../server/store/store';
import { systemClock } from '../../server/system/clock';
import { homeAt } from '../../server/system/paths';
import { Database } from '../../server/system/sqlite';
import { until } from './until';

/** The engine's part for one cluster, in this process, so that a test can ask its board of jobs. `settings` are as in config.yaml. */
export function watchCluster(settings, members = []) {
  const folder = mkdtempSync(join(tmpdir(), 'chunkwatch-test-'));
  const home = homeAt(folder);
  const [config] = readConfig(home, schedulerNames, stringify({ clusters: { site: settings } }));
  const database = new Database(join(folder, 'jobs.db'));
  const store = new Store(database, systemClock);
  const nothing = () => {};
  let cluster;
  const watched = {
    database,
    get board() {
      return cluster.board;
    },
    start() {
      cluster = new Cluster(config, {
        clock: systemClock,
        members: new Set(members),
        launcherOf: () => null,
        onChange: nothing,
        onJobsChange: nothing,
        remote: reach(config, home, nothing),
        jobs: store.jobsOf('site'),
      });
      cluster.start();
    },
    stop: () => cluster.stop(),
    async polls(count) {
      for (let i = 0; i < count; i++) await cluster.polled(0);
    },
    /** The job or task, once this is true of it. */
    job: (id, task = null, holds = (job) => Boolean(job)) =>
      until(
        () => cluster.board.find({ id, task }),
        (job) => job && holds(job),
      ),
    /** As the job's panel gives it. */
    reasonOf: async ({ id, name }) => (await jobDetail(cluster, { id, name })).reason,
    /** Waits until this is true of what the polls have stored. */
    captured: (job, holds) =>
      until(
        () => cluster.board.store.origins.get(job),
        (origin) => origin && holds(origin),
      ),
  };
  watched.start();
  onTestFinished(async () => {
    await watched.stop();
    rmSync(folder, { recursive: true, force: true });
  });
  return watched;
}
