import type { OpenAPIHono } from '@hono/zod-openapi';
import { z } from 'zod';
import { examine } from '../engine/clusters/doctor';
import type { Engine } from '../engine/engine';
import { saveCluster, typedSettings } from '../formats/config-file';
import { clusterSettings, clusterView, finding } from '../model/api/cluster-views';
import { badInput } from '../model/errors';
import { schedulerNames } from '../schedulers';
import { body, get, post } from './describe';

const params = z.object({ name: z.string() });
const answer = z.strictObject({
  id: z.number(),
  answer: z.string().max(4096).nullable().describe('Null cancels the login'),
});

export function addClusterRoutes(app: OpenAPIHono, engine: Engine): void {
  const named = async (name: string) => (await engine.chosenClusters(name))[0] ?? engine.cluster(name);

  app.openapi(get('/api/clusters', 'All clusters', z.array(clusterView), {}), (c) =>
    c.json(engine.clusterViews(), 200),
  );

  app.openapi(
    post('/api/clusters/reload', 'Reads config.yaml again, and gives all clusters', z.array(clusterView), {}),
    async (c) => {
      await engine.reloadConfig();
      return c.json(engine.clusterViews(), 200);
    },
  );

  app.openapi(
    get('/api/clusters/{name}/settings', "A cluster's entry in config.yaml", clusterSettings, { params }),
    (c) => c.json(typedSettings(engine.home, c.req.valid('param').name), 200),
  );

  app.openapi(
    post('/api/clusters/{name}/settings', 'Adds or changes a cluster in config.yaml', clusterView, {
      params,
      body: body(clusterSettings),
    }),
    async (c) => {
      const { name } = c.req.valid('param');
      saveCluster(engine.home, schedulerNames, name, c.req.valid('json'));
      return c.json((await named(name)).view, 200);
    },
  );

  app.openapi(
    post('/api/clusters/{name}/remove', 'Takes a cluster out of config.yaml', z.object({}), { params }),
    async (c) => {
      const { name } = c.req.valid('param');
      const active = engine.runs().find(({ run, isActive }) => run.cluster === name && isActive);
      if (active)
        throw badInput(`The run ${active.run.spec.name} is still active on ${name}. Let it end, or kill it first.`);
      saveCluster(engine.home, schedulerNames, name, null);
      await engine.reloadConfig();
      return c.json({}, 200);
    },
  );

  app.openapi(
    post('/api/clusters/{name}/login', "Logs in. Meanwhile, questions appear as the cluster's `prompt`", clusterView, {
      params,
    }),
    async (c) => {
      const cluster = await named(c.req.valid('param').name);
      await cluster.logIn();
      return c.json(cluster.view, 200);
    },
  );

  app.openapi(
    post('/api/clusters/{name}/answer', "Answers the cluster's `prompt`", z.object({}), { params, body: body(answer) }),
    (c) => {
      const { id, answer: text } = c.req.valid('json');
      engine.cluster(c.req.valid('param').name).connection.answer(id, text);
      return c.json({}, 200);
    },
  );

  app.openapi(
    post('/api/clusters/{name}/poll', 'Polls as soon as the pace allows', clusterView, { params }),
    async (c) => {
      const cluster = await named(c.req.valid('param').name);
      await cluster.polled();
      return c.json(cluster.view, 200);
    },
  );

  app.openapi(post('/api/clusters/{name}/slots', 'Counts the free slots', clusterView, { params }), async (c) => {
    const cluster = await named(c.req.valid('param').name);
    await cluster.connection.slots();
    return c.json(cluster.view, 200);
  });

  app.openapi(post('/api/clusters/{name}/doctor', 'Checks a cluster', z.array(finding), { params }), async (c) =>
    c.json(await examine(await named(c.req.valid('param').name)), 200),
  );
}
