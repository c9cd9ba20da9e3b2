import { examine } from '../../engine/clusters/doctor';
import type { Engine } from '../../engine/engine';
import { saveCluster, typedSettings } from '../../formats/config-file';
import { saveRelay, typedEverySeconds } from '../../formats/relay-setting';
import { listFolder } from '../../hosts/list-folder';
import type { clusterRoutes } from '../../model/api/routes/clusters';
import { badInput } from '../../model/errors';
import { schedulerKinds, schedulerNames } from '../../schedulers';
import type { Handlers } from './handler';

export function clusterHandlers(engine: Engine): Handlers<typeof clusterRoutes> {
  const named = async (name: string) => (await engine.clusters.chosen(name))[0] ?? engine.clusters.find(name);
  const asked = (name: string) => {
    engine.clusters.allowLogin(name);
    return named(name);
  };
  return {
    'GET /clusters': () => engine.clusters.views(),
    'POST /clusters/reload': async () => {
      await engine.clusters.reload();
      return engine.clusters.views();
    },
    'GET /schedulers': () => schedulerKinds.map(({ name, label }) => ({ name, label })),
    'POST /folder': async ({ body: { cluster, path } }) => {
      if (cluster === undefined) return listFolder((await named('local')).remote.here, path, 'this machine');
      const { connection, host } = await asked(cluster);
      return connection.onBehalf(() => listFolder(host, path, cluster));
    },
    'GET /clusters/{name}/settings': ({ params }) => typedSettings(engine.home, params.name),
    'POST /clusters/{name}/settings': async ({ params, body }) => {
      saveCluster(engine.home, schedulerNames, params.name, body);
      return (await named(params.name)).view;
    },
    'GET /clusters/{name}/relay': async ({ params: { name } }) => ({
      enabled: (await named(name)).config.relay !== null,
      everySeconds: typedEverySeconds(engine.home, name),
    }),
    'POST /clusters/{name}/relay': async ({ params: { name }, body }) => {
      // A mistyped name must not become a new cluster.
      await named(name);
      saveRelay(engine.home, schedulerNames, name, body);
      return (await named(name)).view;
    },
    'POST /clusters/{name}/remove': async ({ params }) => {
      const { name } = params;
      const active = engine.runs.all().find(({ run, driver }) => run.cluster === name && driver.isActive);
      if (active)
        throw badInput(`The run ${active.run.spec.name} is still active on ${name}. Let it end, or kill it first.`);
      engine.jobChecks.release(name);
      saveCluster(engine.home, schedulerNames, name, null);
      await engine.clusters.reload();
      return {};
    },
    'POST /clusters/{name}/login': async ({ params }) => {
      const cluster = await named(params.name);
      await cluster.logIn();
      return cluster.view;
    },
    'POST /clusters/{name}/answer': ({ params, body }) => {
      engine.clusters.find(params.name).connection.answer(body.id, body.answer);
      return {};
    },
    'POST /clusters/{name}/poll': async ({ params }) => {
      const cluster = await asked(params.name);
      await cluster.polled();
      return cluster.view;
    },
    'POST /clusters/{name}/slots': async ({ params }) => {
      const cluster = await named(params.name);
      await cluster.connection.slots();
      return cluster.view;
    },
    'POST /clusters/{name}/doctor': async ({ params }) => examine(await asked(params.name)),
    'POST /clusters/{name}/doctor/job': async ({ params }) => engine.jobChecks.send(await asked(params.name)),
    // These two work even while config.yaml has a mistake.
    'GET /clusters/{name}/doctor/job': ({ params }) => engine.jobChecks.viewOf(params.name),
    'POST /clusters/{name}/doctor/job/cancel': ({ params }) => engine.jobChecks.cancel(params.name),
  };
}
